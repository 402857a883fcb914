#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/stream_choice.h"

namespace weir::cli {
namespace {

constexpr const char* kCommunities = "/api/v1-preview/Communities";

Result<Json> find_community(client::Client& hub, std::string_view id_or_name) {
  return find_by_id_or_name(WEIR_TRY(fetch_all(hub, kCommunities, 10'000)), "community",
                            id_or_name);
}

Result<std::string> path_of_community(client::Client& hub, std::string_view id_or_name) {
  return fmt::format("{}/{}", kCommunities, WEIR_TRY(find_community(hub, id_or_name))["Id"].text());
}

Status list_communities(client::Client& hub, bool as_json) {
  print_items(WEIR_TRY(fetch_all(hub, kCommunities, 10'000)), as_json, {"ID", "NAME", "TENANTS"},
              [](const Json& community) {
                TextCells tenants;
                for (const Json& tenant : community["Tenants"].items())
                  tenants.push_back(tenant["Id"].text());
                return TextCells{community["Id"].text(), community["Name"].text(),
                                 fmt::format("{}", fmt::join(tenants, ", "))};
              });
  return {};
}

// Returns whether that changed anything.
Result<bool> set_shared(client::Client& hub, const std::string& stream_id, const std::string& role,
                        bool is_shared) {
  const std::string path = "~/Streams/" + link::percent_encode(stream_id) + "/AccessControl";
  const link::HttpReply current = WEIR_TRY(hub.call({.url = path}));
  std::vector<std::string> entries;
  bool was_shared = false;
  for (const Json& entry : Json::parse(current.body)["RoleTrusteeAccessControlEntries"].items()) {
    const bool shares =
        entry["Trustee"]["ObjectId"].text() == role && entry["AccessType"].integer() == 0;
    was_shared |= shares;
    if (!shares) entries.push_back(entry.json_text());
  }
  if (was_shared == is_shared) return false;
  if (is_shared)
    entries.push_back(
        fmt::format(R"({{"Trustee":{{"Type":3,"ObjectId":"{}"}},"AccessRights":1}})", role));
  const std::string body =
      fmt::format(R"({{"RoleTrusteeAccessControlEntries":[{}]}})", fmt::join(entries, ","));
  WEIR_TRY(hub.call({"PUT", path, {{"If-Match", std::string(current.header("ETag"))}}, body}));
  return true;
}

void add_sharing(const HubCommand& communities, std::string& community, bool is_shared) {
  const std::string verb = is_shared ? "share" : "unshare";
  const HubCommand command = communities.add(
      verb, is_shared ? "Let a community read streams" : "Stop a community from reading streams",
      "weir communities " + verb + " suppliers 'pump*'");
  command->required("COMMUNITY", community, "Its id or name");
  const StreamChoice& choice = StreamChoice::declare(command);
  command.run([&community, &choice, is_shared, verb](client::Client& hub, bool as_json) -> Status {
    if (!choice.is_given())
      return invalid("name the streams with a query or --stream; '*' is all of them");
    const std::string role = WEIR_TRY(find_community(hub, community))["MemberRoleId"].text();
    std::size_t changed = 0;
    const std::vector<Json> streams = WEIR_TRY(choice.fetch(hub));
    for (const Json& stream : streams) {
      const auto done = set_shared(hub, stream["Id"].text(), role, is_shared);
      changed += WEIR_TRY(Result(done).with_context(
                     fmt::format("after {} stream(s) were {}d", changed, verb)))
                     ? 1
                     : 0;
    }
    const std::string counts = json_object([&](JsonWriter& json) {
      json.member("matched", streams.size()).member("changed", changed);
    });
    return print_outcome(
        Json::parse(counts), as_json,
        fmt::format("{} stream(s) matched, and {} newly {}d", streams.size(), changed, verb));
  });
}

}  // namespace

void add_communities_command(const Command& weir) {
  const HubCommand communities(weir, "communities", "Share streams between tenants",
                               "weir communities --json");
  communities.run(list_communities);
  communities.add("list", "List the communities", "weir communities list").run(list_communities);
  auto& community = communities->keep<std::string>();
  auto& argument = communities->keep<std::string>();

  const HubCommand create = communities.add("create", "Create a community that --tenant manages",
                                            "weir communities create suppliers");
  create->required("NAME", community, "What to call it");
  create.run([&](client::Client& hub, bool as_json) {
    const std::string body = json_object([&](JsonWriter& json) { json.member("Name", community); });
    return print_outcome(
        hub.call_for_json(
            "POST",
            "/api/v1/Tenants/" + link::percent_encode(hub.account().tenant) + "/Communities", body),
        as_json, [](const Json& created) { return created["Id"].text(); });
  });

  for (const bool joins : {true, false}) {
    const std::string name = joins ? "add-tenant" : "remove-tenant";
    const HubCommand membership = communities.add(name, joins ? "Add a tenant" : "Remove a tenant",
                                                  "weir communities " + name + " suppliers acme");
    membership->required("COMMUNITY", community, "Its id or name")
        .required("TENANT", argument, "The tenant's id");
    membership.run([&, joins](client::Client& hub, bool as_json) -> Status {
      const std::string path = WEIR_TRY(path_of_community(hub, community)) + "/Tenants/" +
                               link::percent_encode(argument);
      return print_outcome(hub.call_for_json(joins ? "PUT" : "DELETE", path), as_json,
                           joins ? "Added" : "Removed");
    });
  }
  add_sharing(communities, community, true);
  add_sharing(communities, community, false);

  const HubCommand streams = communities.add("streams", "Search what is shared",
                                             "weir communities streams suppliers 'pump*'");
  streams->required("COMMUNITY", community, "Its id or name");
  const StreamChoice& choice = StreamChoice::declare(streams);
  streams.run([&](client::Client& hub, bool as_json) -> Status {
    if (!choice.ids().empty())
      return invalid("--stream is not supported here; search for 'id:ID' instead");
    const std::string path = fmt::format("/api/v1-preview/Search/Communities/{}/Streams?query={}",
                                         WEIR_TRY(find_community(hub, community))["Id"].text(),
                                         link::percent_encode(*choice.query()));
    print_items(WEIR_TRY(fetch_all(hub, path, 50'000)), as_json,
                {"TENANT", "NAMESPACE", "ID", "NAME"}, [](const Json& stream) {
                  return TextCells{stream["TenantId"].text(), stream["NamespaceId"].text(),
                                   stream["Id"].text(), stream["Name"].text()};
                });
    return {};
  });

  const HubCommand remove = communities.add("delete", "Delete a community, which ends its sharing",
                                            "weir communities delete suppliers");
  remove->required("COMMUNITY", community, "Its id or name");
  remove.run([&](client::Client& hub, bool as_json) -> Status {
    return print_outcome(hub.call_for_json("DELETE", WEIR_TRY(path_of_community(hub, community))),
                         as_json, "Deleted");
  });
}

}  // namespace weir::cli
