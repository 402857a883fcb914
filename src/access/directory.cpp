#include "access/directory.h"

#include "base/bytes.h"
#include "base/crypto.h"
#include "base/logging.h"
#include "model/json_reader.h"
#include "model/json_writer.h"

namespace weir::access {
namespace {

constexpr std::string_view kClientPrefix = "client/";
constexpr const char* kAdminFile = "admin.json";
constexpr std::size_t kSecretBytes = 32;

std::string client_key(std::string_view id) { return fmt::format("{}{}", kClientPrefix, id); }

Status unknown_credentials() {
  return {Code::kUnauthenticated, "the client id, secret or token is not known to this hub"};
}

struct Credentials {
  std::string id;
  std::string secret;
};

// The file is written before the client is recorded, so after a crash in between it is reused.
Result<Credentials> read_or_write_admin_file(FileSystem& files, const std::string& folder) {
  const std::string path = folder + "/" + kAdminFile;
  const auto stored = read_file(files, path);
  if (stored.status().code() != Code::kNotFound) {
    WEIR_TRY(stored.status());
    const Json json = Json::parse(stored->view());
    Credentials found{json["client_id"].text(), json["client_secret"].text()};
    if (!found.id.empty() && found.secret.size() >= kSecretBytes) return found;
  }

  Credentials made{"admin", encode_base64url(random_bytes(kSecretBytes))};
  Buffer text;
  JsonWriter json(text);
  json.begin_object()
      .member("client_id", made.id)
      .member("client_secret", made.secret)
      .end_object();
  text.append('\n');
  WEIR_TRY(replace_file(files, folder, kAdminFile, text.view()));
  inform("wrote the administrator's credentials to {}", path);
  return made;
}

}  // namespace

struct Directory::Client {
  Principal principal;
  std::string salt;
  // Secrets are 256 random bits, so a slow password hash would add nothing.
  std::string secret_digest;
  std::string token_key;
};

Status Directory::ensure_administrator(FileSystem& files, const std::string& folder) {
  if (!system_.under(kClientPrefix).empty()) return {};
  const Credentials admin = WEIR_TRY(read_or_write_admin_file(files, folder));
  const std::string salt = random_bytes(kSecretBytes);
  Buffer record;
  put_text(record, kDefaultTenant);
  put_varint(record, static_cast<std::uint64_t>(Right::kAdminister));
  put_varint(record, 1);  // Hub-wide.
  put_text(record, salt);
  put_text(record, hmac_sha256(salt, admin.secret));
  put_text(record, random_bytes(kSecretBytes));
  return system_.commit({{client_key(admin.id), record.str()}});
}

Result<Directory::Client> Directory::find(std::string_view client_id) const {
  const auto record = system_.get(client_key(client_id));
  if (!record) return unknown_credentials();
  ByteReader reader(*record);
  return Client{{std::string(client_id), std::string(reader.text()),
                 reader.up_to(Right::kAdminister), reader.varint() != 0},
                std::string(reader.text()),
                std::string(reader.text()),
                std::string(reader.text())};
}

Result<Directory::Client> Directory::find(std::string_view client_id,
                                          std::string_view secret) const {
  Client client = WEIR_TRY(find(client_id));
  if (same_secret(hmac_sha256(client.salt, secret), client.secret_digest)) return client;
  return unknown_credentials();
}

Result<Principal> Directory::check_secret(std::string_view client_id,
                                          std::string_view secret) const {
  return WEIR_TRY(find(client_id, secret)).principal;
}

Result<std::string> Directory::issue_token(std::string_view client_id,
                                           std::string_view secret) const {
  const Client client = WEIR_TRY(find(client_id, secret));
  Buffer claims;
  put_text(claims, client_id);
  put_signed(claims, ticks_of(clock_.now() + kTokenLifetime));
  Buffer token;
  put_text(token, claims.view());
  token.append(hmac_sha256(client.token_key, claims.view()));
  return encode_base64url(token.view());
}

Result<Principal> Directory::check_token(std::string_view token) const {
  const std::string bytes = decode_base64(token).value_or("");
  // Base64 leaves spare bits, and only one spelling is the token.
  if (encode_base64url(bytes) != token) return unknown_credentials();
  ByteReader parts(bytes);
  const std::string_view claims = parts.text();
  ByteReader reader(claims);
  Client client = WEIR_TRY(find(reader.text()));
  if (!same_secret(hmac_sha256(client.token_key, claims), parts.rest()))
    return unknown_credentials();
  if (time_at(reader.signed_varint()) <= clock_.now()) {
    return Status(Code::kUnauthenticated, "the token has expired");
  }
  return std::move(client.principal);
}

}  // namespace weir::access
