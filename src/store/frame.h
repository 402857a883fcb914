#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "base/file_system.h"

// Every stored file is a run of checksummed frames; docs/formats.md gives the bytes. The checksum
// is seeded per file, so a frame copied from elsewhere, or held inside a value, never passes.
namespace weir::store {

inline constexpr std::uint64_t kFormatVersion = 1;

// The payload is the parts, one after the other.
void append_frame(Buffer& out, std::uint64_t seed, std::uint64_t tag,
                  std::initializer_list<std::string_view> payload);

// The frame that begins every file. Its payload is the format version and then `contents`.
inline constexpr std::uint64_t kHeaderTag = 0;
void append_header_frame(Buffer& out, std::uint64_t seed, std::string_view contents);
// Returns the contents, or fails if this program does not know the version.
Result<std::string_view> read_header(std::string_view payload, const std::string& path);

struct Frame {
  std::uint64_t offset = 0;
  std::uint64_t end = 0;
  std::uint64_t tag = 0;
  std::string_view payload;
};

// Finds the intact frames in a range of a file, and steps over everything else.
class FrameScanner {
 public:
  FrameScanner(const File& file, std::uint64_t seed, std::uint64_t begin, std::uint64_t end)
      : file_(file), seed_(seed), next_(begin), end_(end) {}

  // The payload is valid until the next call.
  Result<std::optional<Frame>> next();

 private:
  // At least `size` bytes from `next_` on, unless the range or the file ends first.
  Result<std::string_view> bytes_ahead(std::size_t size);

  const File& file_;
  std::uint64_t seed_;
  std::uint64_t next_;
  std::uint64_t end_;
  Buffer window_;
  std::uint64_t window_offset_ = 0;
};

}  // namespace weir::store
