#include "feed/bookmark.h"

#include "base/crypto.h"
#include "base/hash.h"

namespace weir::feed {
namespace {

constexpr std::uint64_t kBookmarkVersion = 1;

}  // namespace

std::string encode_bookmark(const Bookmark& bookmark, std::string_view signup_id) {
  using std::chrono::milliseconds;
  Buffer bytes;
  put_varint(bytes, kBookmarkVersion);
  put_mark(bytes, bookmark.mark);
  put_signed(bytes, std::chrono::ceil<milliseconds>(bookmark.issued.time_since_epoch()).count());
  // Catches mistakes. It need not resist forgery, since a reader's rights never rest on it.
  put_fixed(bytes, hash_bytes(bytes.view(), hash_bytes(signup_id)));
  return encode_base64url(bytes.view());
}

Result<Bookmark> decode_bookmark(std::string_view text, std::string_view signup_id) {
  const std::string bytes = decode_base64(text).value_or("");
  ByteReader reader(bytes);
  reader.varint();
  const Mark mark = read_mark(reader);
  const std::int64_t issued =
      std::clamp<std::int64_t>(reader.signed_varint(), 0, ticks_of(kMaxTime) / 10'000);
  const Bookmark bookmark{mark, Time(std::chrono::milliseconds(issued))};
  if (encode_bookmark(bookmark, signup_id) == text) return bookmark;
  return invalid(
      "the bookmark is missing, malformed or from another signup; get the signup for a new one");
}

}  // namespace weir::feed
