#include "access/clients.h"

#include "base/crypto.h"
#include "base/logging.h"
#include "base/text.h"
#include "model/json_reader.h"
#include "model/json_writer.h"
#include "store/store.h"

namespace weir::access {
namespace {

using namespace std::chrono_literals;

constexpr const char* kAdminFile = "admin.json";
constexpr const char* kAdminId = "admin";
constexpr std::size_t kSecretBytes = 32;
constexpr std::size_t kMostSecrets = 10;

std::string new_secret() { return encode_base64url(random_bytes(kSecretBytes)); }

void append_secret(Client& client, Secret secret, std::string_view clear) {
  secret.number = ++client.secrets_made;
  secret.salt = random_bytes(kSecretBytes);
  secret.digest = hmac_sha256(secret.salt, clear);
  secret.token_key = random_bytes(kSecretBytes);
  client.secrets.push_back(std::move(secret));
}

Client administrator_with(std::string_view secret) {
  Client admin{kAdminId,
               std::string(kDefaultTenant),
               "Administrator",
               {std::string(kBuiltInRoles.back().id)}};
  admin.hub_wide = true;
  append_secret(admin, {.description = kAdminFile}, secret);
  return admin;
}

}  // namespace

Right greatest_right(const Client& client) {
  Right greatest = Right::kEnter;
  for (const BuiltInRole& role : kBuiltInRoles) {
    if (std::ranges::find(client.roles, role.id) != client.roles.end()) greatest = role.right;
  }
  return greatest;
}

Status Clients::ensure_administrator(FileSystem& files, const std::string& folder) {
  if (!records_.all().empty()) return {};
  // The file is written before the client is recorded, so after a crash in between it is reused.
  const auto stored = read_file(files, folder + "/" + kAdminFile);
  if (stored.status().code() != Code::kNotFound) WEIR_TRY(stored.status());
  const std::string secret = stored.ok() ? Json::parse(stored->view())["client_secret"].text() : "";
  return secret.size() >= kSecretBytes ? records_.put(administrator_with(secret))
                                       : reset_administrator(files, folder);
}

Status Clients::reset_administrator(FileSystem& files, const std::string& folder) {
  const std::string secret = new_secret();
  Buffer text;
  JsonWriter(text)
      .begin_object()
      .member("client_id", kAdminId)
      .member("client_secret", secret)
      .end_object();
  text.append('\n');
  WEIR_TRY(replace_file(files, folder, kAdminFile, text.view()));
  inform("wrote the administrator's credentials to {}/{}", folder, kAdminFile);
  return records_.put(administrator_with(secret));
}

Result<std::vector<Client>> Clients::list(const Principal& principal,
                                          std::string_view tenant) const {
  WEIR_TRY(principal.authorize(Right::kAdminister, tenant));
  std::vector<Client> clients = records_.all();
  std::erase_if(
      clients, [&](const Client& each) { return each.deleted || !same_name(each.tenant, tenant); });
  return clients;
}

Result<Client> Clients::find(const Principal& principal, std::string_view tenant,
                             std::string_view id) const {
  WEIR_TRY(principal.authorize(
      same_name(id, principal.client_id) ? Right::kEnter : Right::kAdminister, tenant));
  const auto client = records_.find(id);
  if (client && !client->deleted && same_name(client->tenant, tenant)) return *client;
  return error(Code::kNotFound, "tenant {} has no client {}", quote(tenant), quote(id));
}

Status Clients::check_and_put(const Principal& principal, Client& client) {
  if (client.hub_wide) WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  if (client.token_lifetime < 60s || client.token_lifetime > 1h) {
    return invalid("AccessTokenLifetime: a token lasts from 60 to 3600 seconds");
  }
  if (client.secrets.size() > kMostSecrets)
    return invalid("a client has at most {} secrets", kMostSecrets);
  const auto before = records_.find(client.id);
  std::vector<std::string> roles;
  for (const std::string& given : client.roles) {
    const Result<Role> role = roles_.find(principal, client.tenant, given);
    // One that it held, and that has been deleted since, is dropped.
    if (!role.ok() && before && std::ranges::count(before->roles, given) > 0) continue;
    if (!role.ok()) return invalid("RoleIds: {}", role.status().message());
    if (std::ranges::count(roles, role->id) == 0) roles.push_back(role->id);
  }
  client.roles = std::move(roles);
  const bool keeps_its_place = client.enabled && !client.secrets.empty() &&
                               client.hub_wide == principal.hub_wide &&
                               greatest_right(client) == Right::kAdminister;
  if (client.id == principal.client_id && !keeps_its_place) {
    return error(Code::kConflict,
                 "client {} cannot take away its own rights; use another administrator",
                 quote(client.id));
  }
  return records_.put(client);
}

Result<Clients::WithSecret> Clients::create(const Principal& principal, Client client,
                                            Secret secret) {
  WEIR_TRY(principal.authorize(Right::kAdminister, client.tenant));
  if (client.id.empty()) client.id = random_guid();
  WEIR_TRY(store::check_tenancy_id(client.id));
  const std::lock_guard lock(mutex_);
  if (records_.find(client.id) || same_name(client.id, kAnonymousClient) ||
      same_name(client.id, Principal::hub().client_id)) {
    return error(Code::kConflict, "the client id {} is or was in use on this hub; choose another",
                 quote(client.id));
  }
  const std::string clear = new_secret();
  append_secret(client, std::move(secret), clear);
  WEIR_TRY(check_and_put(principal, client));
  return WithSecret{std::move(client), clear};
}

Result<Client> Clients::edit(const Principal& principal, std::string_view tenant,
                             std::string_view id, const std::function<Status(Client&)>& change) {
  WEIR_TRY(principal.authorize(Right::kAdminister, tenant));
  const std::lock_guard lock(mutex_);
  Client client = WEIR_TRY(find(principal, tenant, id));
  if (client.hub_wide) WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  WEIR_TRY(change(client));
  // So that its tokens do not come back to life if it is enabled again.
  for (Secret& secret : client.secrets) {
    if (!client.enabled) secret.token_key = random_bytes(kSecretBytes);
  }
  WEIR_TRY(check_and_put(principal, client));
  return client;
}

Result<Clients::WithSecret> Clients::add_secret(const Principal& principal, std::string_view tenant,
                                                std::string_view id, Secret secret) {
  const std::string clear = new_secret();
  const auto add = [&](Client& client) {
    append_secret(client, std::move(secret), clear);
    return Status();
  };
  return WithSecret{WEIR_TRY(edit(principal, tenant, id, add)), clear};
}

Status Clients::remove_secret(const Principal& principal, std::string_view tenant,
                              std::string_view id, std::uint64_t number) {
  const auto drop = [&](Client& client) {
    const auto dropped =
        std::erase_if(client.secrets, [&](const Secret& each) { return each.number == number; });
    return dropped > 0 ? Status()
                       : error(Code::kNotFound, "client {} has no secret {}", quote(id), number);
  };
  return edit(principal, tenant, id, drop).status();
}

Status Clients::remove(const Principal& principal, std::string_view tenant, std::string_view id) {
  const auto retire = [](Client& client) {
    client = {.id = client.id, .tenant = client.tenant, .enabled = false, .deleted = true};
    return Status();
  };
  return edit(principal, tenant, id, retire).status();
}

}  // namespace weir::access
