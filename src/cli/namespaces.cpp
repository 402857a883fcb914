#include "cli/commands.h"
#include "cli/listing.h"

namespace weir::cli {
namespace {

Status list_namespaces(client::Client& hub, bool as_json) {
  std::vector<Json> spaces;
  for (const Json& tenant : WEIR_TRY(fetch_all(hub, "/api/v1/Tenants", 10'000))) {
    const Json reply = WEIR_TRY(
        hub.call_for_json("GET", "/api/v1/Tenants/" + tenant["Id"].text() + "/Namespaces"));
    std::ranges::copy(reply.items(), std::back_inserter(spaces));
  }
  print_items(spaces, as_json, {"TENANT", "NAMESPACE"}, [](const Json& space) {
    return TextCells{space["TenantId"].text(), space["Id"].text()};
  });
  return {};
}

Status create_namespace(client::Client& hub, bool as_json, const std::string& name) {
  const std::string tenant = "/api/v1/Tenants/" + link::percent_encode(hub.account().tenant);
  const std::string space = tenant + "/Namespaces/" + link::percent_encode(name);
  Result<Json> created = hub.call_for_json("POST", space);
  if (created.status().code() == Code::kNotFound) {
    WEIR_TRY(hub.call_for_json("POST", tenant));
    created = hub.call_for_json("POST", space);
  }
  return print_outcome(created, as_json, [](const Json& reply) { return reply["Self"].text(); });
}

}  // namespace

void add_namespaces_command(const Command& weir) {
  const HubCommand spaces(weir, "namespaces", "List and create tenants and namespaces",
                          "weir namespaces --json");
  spaces.run(list_namespaces);
  spaces.add("list", "List the namespaces of every tenant", "weir namespaces list")
      .run(list_namespaces);

  auto& name = spaces->keep<std::string>();
  const HubCommand create =
      spaces.add("create", "Create a namespace, and its tenant if that is new",
                 "weir namespaces create plant1 --tenant acme");
  create->required("NAME", name, "The namespace's id");
  create.run(
      [&](client::Client& hub, bool as_json) { return create_namespace(hub, as_json, name); });
}

}  // namespace weir::cli
