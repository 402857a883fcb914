#include "access/directory.h"

#include "base/bytes.h"
#include "base/crypto.h"
#include "base/text.h"

namespace weir::access {
namespace {

Status unknown_credentials() {
  return {Code::kUnauthenticated, "the client id, secret or token is not known to this hub"};
}

}  // namespace

Directory::Directory(store::SystemLog& system, const Clock& clock)
    : roles(system),
      clients(system, roles),
      communities(system, clock),
      sign_in_codes(clock),
      client_records_(system),
      clock_(clock),
      guard_(clock) {}

Principal Directory::principal_of(const Client& client) const {
  Principal principal{client.id, client.tenant, greatest_right(client), client.hub_wide};
  for (const std::string& role : client.roles) {
    const bool is_built_in = std::ranges::count(kBuiltInRoles, role, &BuiltInRole::id) > 0;
    if (!is_built_in && roles.find(Principal::hub(), client.tenant, role).ok())
      principal.roles.push_back(role);
  }
  return principal;
}

Result<std::pair<Client, Secret>> Directory::log_in(const Login& login) {
  const auto client = client_records_.find(login.client_id);
  // Made-up ids count as one, so that they can neither dodge the guard nor fill it.
  const std::string caller = login.peer + " " + (client ? client->id : "");
  WEIR_TRY(guard_.admit(caller));
  for (const Secret& secret : client && client->enabled ? client->secrets : std::vector<Secret>()) {
    if (same_secret(hmac_sha256(secret.salt, login.secret), secret.digest) &&
        clock_.now() < secret.expires) {
      return std::pair(*client, secret);
    }
  }
  guard_.note_failure(caller);
  return unknown_credentials();
}

Result<Principal> Directory::check_secret(const Login& login) {
  return principal_of(WEIR_TRY(log_in(login)).first);
}

Result<Directory::Token> Directory::issue_token(const Login& login) {
  const auto [client, secret] = WEIR_TRY(log_in(login));
  Buffer claims;
  put_text(claims, client.id);
  put_varint(claims, secret.number);
  put_signed(claims, ticks_of(std::min(clock_.now() + client.token_lifetime, secret.expires)));
  Buffer token;
  put_text(token, claims.view());
  token.append(hmac_sha256(secret.token_key, claims.view()));
  return Token{encode_base64url(token.view()), client.token_lifetime};
}

Result<Principal> Directory::check_token(std::string_view token) const {
  const std::string bytes = decode_base64(token).value_or("");
  // Base64 leaves spare bits, and only one spelling is the token.
  if (encode_base64url(bytes) != token) return unknown_credentials();
  ByteReader parts(bytes);
  const std::string_view claims = parts.text();
  ByteReader reader(claims);
  const auto client = client_records_.find(reader.text());
  if (!client || !client->enabled) return unknown_credentials();
  const auto secret = std::ranges::find(client->secrets, reader.varint(), &Secret::number);
  if (secret == client->secrets.end() ||
      !same_secret(hmac_sha256(secret->token_key, claims), parts.rest())) {
    return unknown_credentials();
  }
  if (time_at(reader.signed_varint()) <= clock_.now())
    return Status(Code::kUnauthenticated, "the token has expired");
  return principal_of(*client);
}

Result<Trustee> Directory::resolve(std::string_view tenant, const Trustee& trustee) const {
  if (trustee.kind == Trustee::Kind::kUser)
    return invalid("Weir has no users; name a client (Type 2) or a role (Type 3)");
  if (trustee.kind == Trustee::Kind::kRole) {
    const Result<Role> role = roles.find(Principal::hub(), tenant, trustee.id);
    if (!role.ok()) return invalid("{}", role.status().message());
    return Trustee{trustee.kind, role->id, role->community.empty() ? std::string(tenant) : ""};
  }
  if (same_name(trustee.id, kAnonymousClient))
    return Trustee{trustee.kind, std::string(kAnonymousClient), std::string(kDefaultTenant)};
  const auto client = client_records_.find(trustee.id);
  if (!client || client->deleted || !(client->hub_wide || same_name(client->tenant, tenant))) {
    return invalid("tenant {} has no client {}; other tenants get in through a community",
                   quote(tenant), quote(trustee.id));
  }
  return Trustee{trustee.kind, client->id, client->tenant};
}

}  // namespace weir::access
