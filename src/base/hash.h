#pragma once

#include <cstdint>
#include <string_view>

namespace weir {

// XXH3. Stored as a checksum and inside stream ids, so it can never change.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

// Lets a map keyed by std::string be searched with a view.
struct TextHash {
  using is_transparent = void;
  using is_avalanching = void;
  std::size_t operator()(std::string_view text) const { return hash_bytes(text); }
};

}  // namespace weir
