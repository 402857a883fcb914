#include "base/crypto.h"

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <sys/random.h>

#include <algorithm>

#include "base/bytes.h"
#include "base/status.h"

namespace weir {
namespace {

unsigned char* unsigned_bytes(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}
const unsigned char* unsigned_bytes(const std::string_view& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

}  // namespace

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  WEIR_CHECK(getentropy(bytes.data(), count) == 0);
  return bytes;
}

std::uint64_t random_word() {
  return ByteReader(random_bytes(sizeof(std::uint64_t))).fixed<std::uint64_t>();
}

std::string random_guid() { return to_string(boost::uuids::random_generator()()); }

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::string digest(32, '\0');
  WEIR_CHECK(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), unsigned_bytes(message),
                  message.size(), unsigned_bytes(digest), nullptr));
  return digest;
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string encode_base64(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(
      EVP_EncodeBlock(unsigned_bytes(text), unsigned_bytes(bytes), static_cast<int>(bytes.size())));
  return text;
}

std::string encode_base64url(std::string_view bytes) {
  std::string text = encode_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string padded(text.substr(0, text.find_last_not_of('=') + 1));
  const std::size_t size = padded.size() * 3 / 4;
  std::ranges::replace(padded, '-', '+');
  std::ranges::replace(padded, '_', '/');
  padded.resize((padded.size() + 3) / 4 * 4, '=');

  std::string bytes(padded.size(), '\0');
  const int written = EVP_DecodeBlock(unsigned_bytes(bytes), unsigned_bytes(padded),
                                      static_cast<int>(padded.size()));
  if (written < static_cast<int>(size)) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace weir
