#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/buffer.h"

// The binary primitives of every stored format; docs/formats.md describes them.
namespace weir {

static_assert(std::endian::native == std::endian::little, "stored words are little-endian");

inline constexpr std::size_t kMaxVarintBytes = 10;

constexpr std::uint64_t zigzag(std::int64_t value) {
  return (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t value) {
  return static_cast<std::int64_t>((value >> 1) ^ (0 - (value & 1)));
}

// `out` has room for kMaxVarintBytes.
inline char* put_varint(char* out, std::uint64_t value) {
  if (value < (std::uint64_t{1} << 28)) {
    // Without a branch on the length, which in a column of noise cannot be predicted.
    const unsigned extra = (value >= 1 << 7) + (value >= 1 << 14) + (value >= 1 << 21);
    const auto word = static_cast<std::uint32_t>(
        (value & 0x7F) | (value << 1 & 0x7F00) | (value << 2 & 0x7F'0000) |
        (value << 3 & 0x7F00'0000) | (0x80'8080 >> (24 - 8 * extra)));
    std::memcpy(out, &word, sizeof word);
    return out + extra + 1;
  }
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}
inline void put_varint(Buffer& out, std::uint64_t value) {
  out.extend_to(put_varint(out.room(kMaxVarintBytes), value));
}
inline void put_signed(Buffer& out, std::int64_t value) { put_varint(out, zigzag(value)); }
inline void put_text(Buffer& out, std::string_view text) {
  put_varint(out, text.size());
  out.append(text);
}
template <typename Word>
void put_fixed(Buffer& out, Word word) {
  out.append({reinterpret_cast<const char*>(&word), sizeof word});
}

// Reads what the functions above wrote. Past the end it yields zeros and turns `ok` false for
// good, so a decoder checks once, at its end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes)
      : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool ok() const { return ok_; }
  void fail() {
    ok_ = false;
    next_ = end_;
  }
  std::string_view rest() const { return {next_, static_cast<std::size_t>(end_ - next_)}; }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; next_ != end_ && shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(*next_++);
      value |= static_cast<std::uint64_t>(byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    fail();
    return 0;
  }
  std::int64_t signed_varint() { return unzigzag(varint()); }

  // A varint that is known to be at most `most`.
  template <typename T>
  T up_to(T most) {
    const std::uint64_t value = varint();
    if (value <= static_cast<std::uint64_t>(most)) return static_cast<T>(value);
    fail();
    return T{};
  }
  // The length of a list whose items take at least a byte each.
  std::size_t count() { return up_to(rest().size()); }

  std::string_view bytes(std::size_t size) {
    if (size > rest().size()) {
      fail();
      return {};
    }
    next_ += size;
    return {next_ - size, size};
  }
  std::string_view text() { return bytes(varint()); }

  template <typename Word>
  Word fixed() {
    Word word{};
    const std::string_view raw = bytes(sizeof word);
    if (ok_) std::memcpy(&word, raw.data(), raw.size());
    return word;
  }

 private:
  const char* next_;
  const char* end_;
  bool ok_ = true;
};

}  // namespace weir
