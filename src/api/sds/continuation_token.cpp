#include "api/sds/continuation_token.h"

#include "base/crypto.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/time.h"

namespace weir::api {
namespace {

// Followed by the key's word, a dot, and its bytes in Base64.
constexpr std::string_view kEncodedKeyMark = "~key~";

}  // namespace

std::string continuation_token(const KeyCodec& codec, KeyView key) {
  std::string index = codec.format(key);
  if (codec.is_time()) {
    constexpr std::size_t kUpToSeconds = 19;
    return fmt::format("{}.{:07}Z", index.substr(0, kUpToSeconds), key.word % Ticks::period::den);
  }
  const Result<Key> read_back = codec.parse(index);
  const bool is_exact = read_back.ok() && KeyView(*read_back) == key;
  if (is_exact && !index.empty() && !index.starts_with(kEncodedKeyMark)) return index;
  return fmt::format("{}{}.{}", kEncodedKeyMark, key.word, encode_base64url(key.text));
}

Result<Key> parse_continuation_token(const KeyCodec& codec, std::string_view token) {
  if (!token.starts_with(kEncodedKeyMark)) {
    return codec.parse(token).with_context("continuationToken");
  }
  const auto parts = split(token.substr(kEncodedKeyMark.size()), '.');
  const auto word = parse_integer<std::int64_t>(parts.front());
  const auto text = decode_base64(parts.back());
  if (parts.size() == 2 && word && text) return Key({*word, *text});
  return invalid("continuationToken: {} is not one that a page gave", quote(token));
}

}  // namespace weir::api
