#include "api/routes.h"
#include "base/numbers.h"
#include "base/text.h"

namespace weir::api {
namespace {

using access::Client;
using access::Clients;
using access::Secret;

Clients& clients_of(Call& call) { return call.hub.directory().clients; }

void write_client(JsonWriter& json, const Client& client) {
  json.begin_object()
      .member("Id", client.id)
      .member_or_null("Name", client.name)
      .member("Enabled", client.enabled);
  json.member("AccessTokenLifetime", client.token_lifetime.count())
      .member("HubWide", client.hub_wide);
  json.key("RoleIds").texts(client.roles).end_object();
}

void write_secret_members(JsonWriter& json, const Secret& secret) {
  json.member("Id", secret.number)
      .member_or_null("Description", secret.description)
      .member("Expires", secret.expires != kMaxTime);
  json.member_or_null("Expiration", secret.expires == kMaxTime ? "" : format_time(secret.expires));
}

Status reply_with_secret(Call& call, const Clients::WithSecret& made) {
  call.exchange.set_header("Cache-Control", "no-store");
  JsonWriter json = call.reply(201);
  write_secret_members(json.begin_object().member("Secret", made.secret),
                       made.client.secrets.back());
  write_client(json.key("Client"), made.client);
  json.end_object();
  return {};
}

// What the body leaves out stays as it is.
Status apply_client_body(const Json& body, Client& client) {
  if (body["Name"].present()) client.name = body["Name"].text();
  if (body["RoleIds"].present()) client.roles = body["RoleIds"].texts();
  if (body["Enabled"].present()) client.enabled = body["Enabled"].boolean();
  if (body["HubWide"].present()) client.hub_wide = body["HubWide"].boolean();
  if (body["AccessTokenLifetime"].present())
    client.token_lifetime = std::chrono::seconds(
        std::clamp<std::int64_t>(body["AccessTokenLifetime"].integer(), 0, INT32_MAX));
  return body.status();
}

Secret read_secret(const Json& description, const Json& expiry) {
  const auto time = expiry.present() ? parse_time(expiry.text()) : OffsetTime{kMaxTime};
  if (!time) expiry.fail("expected a time such as 2030-01-01T00:00:00Z");
  return {.description = description.text(), .expires = time.value_or(OffsetTime()).utc};
}

Status list_clients(Call& call) {
  return call.reply_with_page(
      WEIR_TRY(clients_of(call).list(call.principal, WEIR_TRY(call.tenant_in_path()))),
      write_client);
}

Status get_client(Call& call) {
  JsonWriter json = call.reply();
  write_client(
      json, WEIR_TRY(clients_of(call).find(call.principal, call.arguments[0], call.arguments[1])));
  return {};
}

Status create_client(Call& call) {
  const std::string tenant = WEIR_TRY(call.tenant_in_path());
  const Json body = WEIR_TRY(call.json_body());
  Client client{body["Id"].text(), tenant};
  Secret secret = read_secret(body["SecretDescription"], body["SecretExpirationDate"]);
  WEIR_TRY(apply_client_body(body, client));
  return reply_with_secret(call, WEIR_TRY(clients_of(call).create(call.principal, std::move(client),
                                                                  std::move(secret))));
}

Status update_client(Call& call) {
  const Json body = WEIR_TRY(call.json_body());
  JsonWriter json = call.reply();
  write_client(json, WEIR_TRY(clients_of(call).edit(
                         call.principal, call.arguments[0], call.arguments[1],
                         [&](Client& client) { return apply_client_body(body, client); })));
  return {};
}

Status delete_client(Call& call) {
  WEIR_TRY(clients_of(call).remove(call.principal, call.arguments[0], call.arguments[1]));
  return call.no_content();
}

Status list_secrets(Call& call) {
  const Client client =
      WEIR_TRY(clients_of(call).find(call.principal, call.arguments[0], call.arguments[1]));
  return call.reply_with_page(client.secrets, [](JsonWriter& json, const Secret& secret) {
    write_secret_members(json.begin_object(), secret);
    json.end_object();
  });
}

Status add_secret(Call& call) {
  const Json body = WEIR_TRY(call.json_body());
  Secret secret = read_secret(body["Description"], body["Expiration"]);
  WEIR_TRY(body.status());
  return reply_with_secret(
      call, WEIR_TRY(clients_of(call).add_secret(call.principal, call.arguments[0],
                                                 call.arguments[1], std::move(secret))));
}

Status delete_secret(Call& call) {
  const auto number = parse_integer<std::uint64_t>(call.arguments[2]);
  if (!number) return invalid("{} is not the number of a secret", quote(call.arguments[2]));
  WEIR_TRY(clients_of(call).remove_secret(call.principal, call.arguments[0], call.arguments[1],
                                          *number));
  return call.no_content();
}

}  // namespace

Routes client_routes() {
  return {
      {"GET", "/api/v1/Tenants/{tenantId}/ClientCredentialClients?skip&count", list_clients,
       "Lists the tenant's clients", "-> 200 Client[]"},
      {"POST", "/api/v1/Tenants/{tenantId}/ClientCredentialClients", create_client,
       "Creates a client, and shows its secret once", "Client -> 201 Secret"},
      {"GET", "/api/v1/Tenants/{tenantId}/ClientCredentialClients/{clientId}", get_client,
       "Gets a client", "-> 200 Client"},
      {"PUT", "/api/v1/Tenants/{tenantId}/ClientCredentialClients/{clientId}", update_client,
       "Changes the members that are given", "Client -> 200 Client"},
      {"DELETE", "/api/v1/Tenants/{tenantId}/ClientCredentialClients/{clientId}", delete_client,
       "Deletes a client, and ends its tokens", "-> 204"},
      {"GET", "/api/v1/Tenants/{tenantId}/ClientCredentialClients/{clientId}/Secrets?skip&count",
       list_secrets, "Describes a client's secrets", "-> 200 Secret[]"},
      {"POST", "/api/v1/Tenants/{tenantId}/ClientCredentialClients/{clientId}/Secrets", add_secret,
       "Adds a secret, and shows it once", "Secret -> 201 Secret"},
      {"DELETE", "/api/v1/Tenants/{tenantId}/ClientCredentialClients/{clientId}/Secrets/{secretId}",
       delete_secret, "Deletes a secret, and ends its tokens", "-> 204"},
  };
}

}  // namespace weir::api
