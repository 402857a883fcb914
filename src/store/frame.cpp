#include "store/frame.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "base/limits.h"

namespace weir::store {
namespace {

constexpr std::string_view kMagic = "WEIR";
// The magic and the checksum, which covers all that follows it.
constexpr std::size_t kUncheckedBytes = 12;
constexpr std::size_t kHeaderBytes = 24;
constexpr std::size_t kReadAheadBytes = 64 * limits::kKiB;

}  // namespace

void append_frame(Buffer& out, std::uint64_t seed, std::uint64_t tag,
                  std::initializer_list<std::string_view> payload) {
  std::size_t size = 0;
  for (const std::string_view part : payload) size += part.size();
  WEIR_CHECK(size <= UINT32_MAX);

  const std::size_t start = out.size();
  out.append(kMagic);
  put_fixed(out, std::uint64_t{0});
  put_fixed(out, static_cast<std::uint32_t>(size));
  put_fixed(out, tag);
  for (const std::string_view part : payload) out.append(part);
  const std::uint64_t checksum = hash_bytes(out.view().substr(start + kUncheckedBytes), seed);
  std::memcpy(out.data() + start + kMagic.size(), &checksum, sizeof checksum);
}

void append_header_frame(Buffer& out, std::uint64_t seed, std::string_view contents) {
  Buffer version;
  put_varint(version, kFormatVersion);
  append_frame(out, seed, kHeaderTag, {version.view(), contents});
}

Result<std::string_view> read_header(std::string_view payload, const std::string& path) {
  ByteReader reader(payload);
  const std::uint64_t version = reader.varint();
  if (version == kFormatVersion) return reader.rest();
  return invalid("{} has format version {}, and this program reads version {}; upgrade Weir", path,
                 version, kFormatVersion);
}

Result<std::string_view> FrameScanner::bytes_ahead(std::size_t size) {
  const std::uint64_t left = end_ - next_;
  if (next_ + std::min(size, left) > window_offset_ + window_.size()) {
    window_.clear();
    window_offset_ = next_;
    WEIR_TRY(file_.read(next_, std::min(size + kReadAheadBytes, left), window_));
  }
  return window_.view().substr(next_ - window_offset_);
}

Result<std::optional<Frame>> FrameScanner::next() {
  while (next_ < end_) {
    std::string_view bytes = WEIR_TRY(bytes_ahead(kHeaderBytes));
    if (bytes.size() < kHeaderBytes) break;

    ByteReader header(bytes);
    const bool has_magic = header.bytes(kMagic.size()) == kMagic;
    const auto checksum = header.fixed<std::uint64_t>();
    const std::size_t size = kHeaderBytes + header.fixed<std::uint32_t>();
    const auto tag = header.fixed<std::uint64_t>();
    if (has_magic && size <= end_ - next_) {
      bytes = WEIR_TRY(bytes_ahead(size)).substr(0, size);
      if (bytes.size() == size && hash_bytes(bytes.substr(kUncheckedBytes), seed_) == checksum) {
        next_ += size;
        return Frame{next_ - size, next_, tag, bytes.substr(kHeaderBytes)};
      }
    }
    next_ += std::max<std::size_t>(1, std::min(bytes.find(kMagic[0], 1), bytes.size()));
  }
  return std::optional<Frame>();
}

}  // namespace weir::store
