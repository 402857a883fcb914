#include "push/google/jwt.h"

#include <jwt/jwt.hpp>

namespace weir::push {

Status JwtSigner::check() const {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(
      BIO_new_mem_buf(key.data(), static_cast<int>(key.size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return 0; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> parsed(
      PEM_read_bio_PrivateKey(text.get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  if (!parsed) return invalid("this is not a PEM private key without a passphrase");
  if (EVP_PKEY_is_a(parsed.get(), algorithm == "RS256" ? "RSA" : "EC") == 1) return {};
  return invalid("this kind of key cannot sign with {}", algorithm);
}

Result<std::string> JwtSigner::token(Time now, Ticks lifetime) const {
  const std::int64_t issued = (now - kUnixEpoch) / std::chrono::seconds(1);
  jwt::jwt_object object{jwt::params::algorithm(algorithm), jwt::params::secret(key)};
  if (!key_id.empty()) object.header().add_header("kid", key_id);
  for (const auto& [name, value] : claims) object.add_claim(name, value);
  object.add_claim("iat", issued)
      .add_claim("exp", issued + std::chrono::ceil<std::chrono::seconds>(lifetime).count());
  std::error_code failure;
  std::string signed_token = object.signature(failure);
  if (failure)
    return error(Code::kUnauthenticated, "the private key cannot sign a token: {}",
                 failure.message());
  return signed_token;
}

}  // namespace weir::push
