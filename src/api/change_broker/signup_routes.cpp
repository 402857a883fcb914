#include <array>

#include "api/routes.h"
#include "base/text.h"
#include "model/event_writer.h"

namespace weir::api {
namespace {

using feed::Signup;

// A page takes no further entry past this size.
constexpr std::size_t kPageBytes = limits::kMiB;
constexpr std::size_t kMostSignupsListed = 1'000;
constexpr std::size_t kMostResourcesListed = 10'000;

feed::Caller caller_of(const Call& call) { return {*call.space, call.principal}; }

void write_signup(JsonWriter& json, const Signup& signup,
                  std::optional<std::string_view> bookmark = std::nullopt) {
  constexpr std::array kStates{"Activating", "Active", "Expired"};
  json.begin_object().member("id", signup.id).member_or_null("name", signup.name);
  json.key("owner").begin_object().member("type", "Client").member("objectId", signup.owner_client);
  json.member("tenantId", signup.owner_tenant).end_object();
  json.key("communityId").null().member("type", "Stream");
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
  if (!body["resourceIds"].present())
    body["resourceIds"].fail("list the ids of the streams to follow");
  const std::string name = body["name"].text();
  const std::vector<std::string> ids = body["resourceIds"].texts();
  WEIR_TRY(body.status());
  JsonWriter json = call.reply(202);
  write_signup(json, WEIR_TRY(call.hub.signups().create(caller_of(call), name, ids)));
  return {};
}

Status list_signups(Call& call) {
  const std::vector<Signup> signups = WEIR_TRY(call.hub.signups().list(caller_of(call)));
  JsonWriter json = call.reply();
  json.begin_object().key("signups").begin_array();
  for (const Signup& signup : WEIR_TRY(call.page(signups, kMostSignupsListed)))
    write_signup(json, signup);
  json.end_array().end_object();
  return {};
}

Status get_signup(Call& call) {
  const auto [signup, bookmark] =
      WEIR_TRY(call.hub.signups().open(caller_of(call), call.arguments[0]));
  JsonWriter json = call.reply();
  write_signup(json, signup, bookmark);
  return {};
}

Status rename_signup(Call& call) {
  const Json body = WEIR_TRY(call.json_body());
  const std::string name = body["name"].text();
  WEIR_TRY(body.status());
  JsonWriter json = call.reply();
  write_signup(json, WEIR_TRY(call.hub.signups().rename(caller_of(call), call.arguments[0], name)));
  return {};
}

Status delete_signup(Call& call) {
  WEIR_TRY(call.hub.signups().remove(caller_of(call), call.arguments[0]));
  return call.no_content();
}

Status get_owner(Call& call) {
  constexpr int kClientTrustee = 2;
  const Signup signup =
      WEIR_TRY(call.hub.signups().describe(caller_of(call), call.arguments[0])).signup;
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
  const auto selection =
      WEIR_TRY(call.hub.signups().describe(caller_of(call), call.arguments[0])).selection;
  const std::optional<bool> wanted = WEIR_TRY(resource_filter(call));
  std::vector<std::pair<std::string_view, bool>> resources;
  {
    const store::CatalogView catalog = WEIR_TRY(call.space->catalog(call.principal));
    for (const feed::Resource& resource : selection->resources()) {
      const bool is_accessible = catalog->find_stream(resource.id) != nullptr;
      if (wanted.value_or(is_accessible) == is_accessible)
        resources.emplace_back(resource.id, is_accessible);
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
      WEIR_TRY(call.hub.signups().edit_resources(caller_of(call), call.arguments[0], add, remove));
  JsonWriter json = call.reply(absent.empty() ? 202 : 207);
  if (absent.empty()) return {};
  json.begin_object().key("invalidResourcesToRemove").begin_array();
  for (const std::string& id : absent) json.value(id);
  json.end_array().key("failedResourceIds").begin_array().end_array().end_object();
  return {};
}

Status read_updates(Call& call) {
  Buffer& out = call.exchange.reply();
  out.append(R"({"data":[)");
  const std::size_t start = out.size();
  EventWriter events;
  const auto write_entry = [&](const feed::Update& update) -> std::uint32_t {
    if (out.size() >= kPageBytes) return 0;
    if (out.size() > start) out.append(',');
    out.append(R"({"resourceId":)");
    write_json_string(out, update.stream.id());
    out.append(R"(,"operation":")");
    out.append(operation_name(update.operation));
    out.append(R"(","events":[)");
    events.write_events(out, update.stream.layout(), update.rows, update.begin, update.end);
    out.append("]}");
    return update.end - update.begin;
  };
  const std::string bookmark = WEIR_TRY(call.hub.signups().read(
      caller_of(call), call.arguments[0], call.query.get("bookmark").value_or(""), write_entry));
  out.append(R"(],"bookmark":)");
  write_json_string(out, bookmark);
  out.append('}');
  return {};
}

}  // namespace

Routes signup_routes() {
  return {
      {"GET", "~/signups/{}/updates", read_updates},
      {"POST", "~/signups", create_signup},
      {"GET", "~/signups", list_signups},
      {"GET", "~/signups/{}", get_signup},
      {"PUT", "~/signups/{}", rename_signup},
      {"DELETE", "~/signups/{}", delete_signup},
      {"GET", "~/signups/{}/owner", get_owner},
      {"GET", "~/signups/{}/resources", list_resources},
      {"POST", "~/signups/{}/resources", edit_resources},
  };
}

}  // namespace weir::api
