#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/listing.h"

namespace weir::cli {
namespace {

struct ClientOptions {
  std::string name;
  std::string id;
  std::vector<std::string> roles;
  bool enable = false;
  bool disable = false;
  bool keep_old = false;
};

std::string tenant_path(const client::Client& hub, std::string_view collection) {
  return fmt::format("/api/v1/Tenants/{}/{}", link::percent_encode(hub.account().tenant),
                     collection);
}

std::string clients_path(const client::Client& hub) {
  return tenant_path(hub, "ClientCredentialClients");
}

Result<std::string> path_of_client(client::Client& hub, std::string_view id_or_name) {
  const Json found = WEIR_TRY(find_by_id_or_name(
      WEIR_TRY(fetch_all(hub, clients_path(hub), 10'000)), "client", id_or_name));
  return clients_path(hub) + "/" + found["Id"].text();
}

std::string secret_as_variables(const Json& made) {
  return fmt::format("# The secret is not shown again.\nWEIR_CLIENT_ID={}\nWEIR_CLIENT_SECRET={}",
                     made["Client"]["Id"].text(), made["Secret"].text());
}

Status list_clients(client::Client& hub, bool as_json) {
  const std::vector<Json> roles = WEIR_TRY(fetch_all(hub, tenant_path(hub, "Roles"), 10'000));
  print_items(WEIR_TRY(fetch_all(hub, clients_path(hub), 10'000)), as_json,
              {"ID", "NAME", "ENABLED", "ROLES"}, [&](const Json& client) {
                std::vector<std::string> names;
                for (const std::string& id : client["RoleIds"].texts()) {
                  if (const auto role = find_by_id_or_name(roles, "role", id); role.ok())
                    names.push_back((*role)["Name"].text());
                }
                return TextCells{client["Id"].text(), client["Name"].text(),
                                 client["Enabled"].boolean() ? "yes" : "no",
                                 fmt::format("{}", fmt::join(names, ", "))};
              });
  return {};
}

Status add_client(client::Client& hub, bool as_json, const ClientOptions& options) {
  const std::string body = json_object([&](JsonWriter& json) {
    json.member_or_null("Id", options.id).member("Name", options.name);
    json.key("RoleIds").texts(options.roles.empty() ? TextCells{"reader"} : options.roles);
  });
  return print_outcome(hub.call_for_json("POST", clients_path(hub), body), as_json,
                       secret_as_variables);
}

Status change_client(client::Client& hub, bool as_json, const ClientOptions& options) {
  if (options.enable && options.disable) return invalid("give --enable or --disable, not both");
  if (options.roles.empty() && !options.enable && !options.disable)
    return invalid("give --role, --enable or --disable");
  const std::string body = json_object([&](JsonWriter& json) {
    if (!options.roles.empty()) json.key("RoleIds").texts(options.roles);
    if (options.enable || options.disable) json.member("Enabled", options.enable);
  });
  return print_outcome(hub.call_for_json("PUT", WEIR_TRY(path_of_client(hub, options.name)), body),
                       as_json, "Changed");
}

Status rotate_secret(client::Client& hub, bool as_json, const ClientOptions& options) {
  const std::string secrets = WEIR_TRY(path_of_client(hub, options.name)) + "/Secrets";
  const std::vector<Json> old = WEIR_TRY(fetch_all(hub, secrets, 100));
  const Json made = WEIR_TRY(hub.call_for_json("POST", secrets, "{}"));
  WEIR_TRY(print_outcome(made, as_json, secret_as_variables));
  if (options.keep_old) return {};
  // The old secret may be the one that this command logged in with.
  client::Account account = hub.account();
  if (account.client_id == made["Client"]["Id"].text())
    account.client_secret = made["Secret"].text();
  client::Client renewed(std::move(account));
  for (const Json& secret : old)
    WEIR_TRY(
        renewed.call_for_json("DELETE", fmt::format("{}/{}", secrets, secret["Id"].integer())));
  return {};
}

}  // namespace

void add_clients_command(const Command& weir) {
  const HubCommand clients(weir, "clients", "List and manage a tenant's clients",
                           "weir clients --tenant acme");
  clients.run(list_clients);
  clients.add("list", "List the clients", "weir clients list").run(list_clients);
  auto& options = clients->keep<ClientOptions>();
  const std::string role_help =
      "reader, writer, administrator or one of the tenant's own; may be repeated";

  const HubCommand create = clients.add("create", "Create a client, and print its secret",
                                        "weir clients create dashboard --role reader");
  create->required("NAME", options.name, "What the client is for")
      .option("--role ROLE", options.roles, role_help + ". Default: reader")
      .option("--id ID", options.id, "Default: a GUID");
  create.run([&](client::Client& hub, bool as_json) { return add_client(hub, as_json, options); });

  const HubCommand change = clients.add("set", "Change a client's roles, or disable it",
                                        "weir clients set dashboard --disable");
  change->required("CLIENT", options.name, "Its id or name")
      .option("--role ROLE", options.roles, role_help)
      .option("--enable", options.enable, "Let it log in again")
      .option("--disable", options.disable, "End its tokens and refuse its logins");
  change.run(
      [&](client::Client& hub, bool as_json) { return change_client(hub, as_json, options); });

  const HubCommand rotate = clients.add("rotate", "Give a client a new secret, and end the old",
                                        "weir clients rotate dashboard");
  rotate->required("CLIENT", options.name, "Its id or name")
      .option("--keep-old", options.keep_old, "Leave the old secrets working");
  rotate.run(
      [&](client::Client& hub, bool as_json) { return rotate_secret(hub, as_json, options); });

  const HubCommand remove =
      clients.add("delete", "Delete a client, and end its tokens", "weir clients delete dashboard");
  remove->required("CLIENT", options.name, "Its id or name");
  remove.run([&](client::Client& hub, bool as_json) -> Status {
    return print_outcome(hub.call_for_json("DELETE", WEIR_TRY(path_of_client(hub, options.name))),
                         as_json, "Deleted");
  });
}

}  // namespace weir::cli
