#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace weir {

// As `a == b`, for names and ids on a hot path, where the call to memcmp costs more than the work.
[[gnu::always_inline]] inline bool equals_short(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  const auto same_at = [&]<typename Word>(std::size_t at, Word /*width*/) {
    return std::memcmp(a.data() + at, b.data() + at, sizeof(Word)) == 0;
  };
  if (size < 4) return a == b;
  if (size < 8) return same_at(0, std::uint32_t{}) && same_at(size - 4, std::uint32_t{});
  for (std::size_t at = 0; at + 8 < size; at += 8) {
    if (!same_at(at, std::uint64_t{})) return false;
  }
  return same_at(size - 8, std::uint64_t{});
}

}  // namespace weir
