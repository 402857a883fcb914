#include <array>
#include <unordered_set>

#include "api/routes.h"
#include "base/text.h"

namespace weir::api {
namespace {

using feed::Signup;

constexpr std::size_t kMostSignupsListed = 1'000;
constexpr std::size_t kMostResourcesListed = 10'000;

void write_signup(JsonWriter& json, const Signup& signup,
                  std::optional<std::string_view> bookmark = std::nullopt) {
  constexpr std::array kStates{"Activating", "Active", "Expired"};
  json.begin_object().member("id", signup.id).member_or_null("name", signup.name);
  json.key("owner").begin_object().member("type", "Client").member("objectId", signup.owner_client);
  json.member("tenantId", signup.owner_tenant).end_object();
  json.member_or_null("communityId", signup.community).member("type", "Stream");
  if (signup.query) json.member("query", *signup.query);
  json.member("createdDate", signup.created).member("modifiedDate", signup.modified);
  if (signup.state == feed::SignupState::kExpired) json.member("expiredDate", signup.modified);
  json.member("signupState", kStates.at(static_cast<std::size_t>(signup.state)));
  if (bookmark) json.member("bookmark", *bookmark);
  json.end_object();
}

Status create_signup(Call& call) {
  constexpr std::array<std::string_view, 1> kResourceTypes{"Stream"};
  const Json body = WEIR_TRY(call.json_body());
  body["resourceType"].choice(kResourceTypes);
  const auto query = body["query"].present() ? std::optional(body["query"].text()) : std::nullopt;
  if (!body["resourceIds"].present() && !query) {
    body["resourceIds"].fail("list the ids of the streams to follow, or give a query");
  }
  const std::string name = body["name"].text();
  const std::vector<std::string> ids = body["resourceIds"].texts();
  WEIR_TRY(body.status());
  JsonWriter json = call.reply(202);
  write_signup(json, WEIR_TRY(call.hub.signups().create(call.caller(), name, ids, query)));
  return {};
}

Status list_signups(Call& call) {
  const std::vector<Signup> signups = WEIR_TRY(call.hub.signups().list(call.caller()));
  JsonWriter json = call.reply();
  json.begin_object().key("signups").begin_array();
  for (const Signup& signup : WEIR_TRY(call.page(signups, kMostSignupsListed)))
    write_signup(json, signup);
  json.end_array().end_object();
  return {};
}

Status list_signup_activity(Call& call) {
  WEIR_TRY(call.namespace_in_query());
  const auto all = WEIR_TRY(call.hub.signups().activity(call.caller()));
  return call.reply_with_page(all, [](JsonWriter& json, const feed::Signups::Activity& each) {
    write_signup(json.begin_object().key("signup"), each.signup);
    json.member("expires", each.expires);
    if (each.last_read)
      json.member("last_read", *each.last_read).member("commits_behind", each.commits_behind);
    json.end_object();
  });
}

Status get_signup(Call& call) {
  const auto [signup, bookmark] =
      WEIR_TRY(call.hub.signups().open(call.caller(), call.arguments[0]));
  JsonWriter json = call.reply();
  write_signup(json, signup, bookmark);
  return {};
}

Status rename_signup(Call& call) {
  const Json body = WEIR_TRY(call.json_body());
  const std::string name = body["name"].text();
  WEIR_TRY(body.status());
  JsonWriter json = call.reply();
  write_signup(json, WEIR_TRY(call.hub.signups().rename(call.caller(), call.arguments[0], name)));
  return {};
}

Status delete_signup(Call& call) {
  WEIR_TRY(call.hub.signups().remove(call.caller(), call.arguments[0]));
  return call.no_content();
}

Status get_owner(Call& call) {
  constexpr int kClientTrustee = 2;
  const Signup signup =
      WEIR_TRY(call.hub.signups().describe(call.caller(), call.arguments[0])).signup;
  JsonWriter json = call.reply();
  json.begin_object().member("Type", kClientTrustee).member("ObjectId", signup.owner_client);
  json.member("TenantId", signup.owner_tenant).end_object();
  return {};
}

// Nothing for all resources; otherwise whether the wanted ones are accessible.
Result<std::optional<bool>> resource_filter(const Call& call) {
  const std::string_view filter = call.query.get("resourceFilter").value_or("All");
  if (same_word(filter, "All")) return std::optional<bool>();
  if (same_word(filter, "Accessible") || same_word(filter, "Inaccessible")) {
    return std::optional(same_word(filter, "Accessible"));
  }
  return invalid("resourceFilter: {} is not All, Accessible or Inaccessible", quote(filter));
}

Status list_resources(Call& call) {
  const auto [signup, selection] =
      WEIR_TRY(call.hub.signups().describe(call.caller(), call.arguments[0]));
  const std::optional<bool> wanted = WEIR_TRY(resource_filter(call));
  std::vector<store::StreamHandle> matches;
  std::vector<std::pair<std::string_view, bool>> resources;
  {
    const store::CatalogView catalog = WEIR_TRY(call.space->catalog(call.principal));
    std::unordered_set<const store::StoredStream*> listed;
    for (const feed::Resource& resource : selection->resources()) {
      const store::StreamHandle& stream = catalog.find_stream(resource.id);
      if (signup.query) listed.insert(stream.get());
      if (wanted.value_or(stream != nullptr) == (stream != nullptr))
        resources.emplace_back(resource.id, stream != nullptr);
    }
    if (signup.query && wanted.value_or(true)) matches = selection->readable_streams(catalog);
    for (const store::StreamHandle& stream : matches) {
      if (!listed.contains(stream.get())) resources.emplace_back(stream->id(), true);
    }
  }
  JsonWriter json = call.reply();
  json.begin_object().key("resources").begin_array();
  for (const auto& [id, is_accessible] : WEIR_TRY(call.page(resources, kMostResourcesListed))) {
    json.begin_object().member("resourceId", id).member("isAccessible", is_accessible).end_object();
  }
  json.end_array().end_object();
  return {};
}

Status edit_resources(Call& call) {
  const Json body = WEIR_TRY(call.json_body());
  const std::vector<std::string> add = body["resourcesToAdd"].texts();
  const std::vector<std::string> remove = body["resourcesToRemove"].texts();
  WEIR_TRY(body.status());
  const auto absent =
      WEIR_TRY(call.hub.signups().edit_resources(call.caller(), call.arguments[0], add, remove));
  JsonWriter json = call.reply(absent.empty() ? 202 : 207);
  if (absent.empty()) return {};
  json.begin_object().key("invalidResourcesToRemove").begin_array();
  for (const std::string& id : absent) json.value(id);
  json.end_array().key("failedResourceIds").begin_array().end_array().end_object();
  return {};
}

}  // namespace

Routes signup_routes() {
  return {
      {"POST", "~/signups", create_signup, "Signs up for changes to streams, by id or by query",
       "SignupRequest -> 202 Signup"},
      {"GET", "~/signups?skip&count", list_signups, "Lists signups"},
      {"GET", "/weir/v1/signups?tenant&namespace&skip&count", list_signup_activity,
       "Lists signups with their lag and expiry", "-> 200 object[]"},
      {"GET", "~/signups/{signupId}", get_signup,
       "Activates a signup, and gives a bookmark for now", "-> 200 Signup"},
      {"PUT", "~/signups/{signupId}", rename_signup, "Renames a signup",
       "SignupRequest -> 200 Signup"},
      {"DELETE", "~/signups/{signupId}", delete_signup, "Deletes a signup", "-> 204"},
      {"GET", "~/signups/{signupId}/owner", get_owner, "Gets a signup's owner", "-> 200 Trustee"},
      {"GET", "~/signups/{signupId}/resources?skip&count&resourceFilter", list_resources,
       "Lists a signup's streams"},
      {"POST", "~/signups/{signupId}/resources", edit_resources,
       "Adds resourcesToAdd and removes resourcesToRemove", "object -> 202"},
  };
}

}  // namespace weir::api
