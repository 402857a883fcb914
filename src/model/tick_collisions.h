#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace weir {

inline constexpr std::string_view kTickCollisionMessage =
    "have different times within one 100 ns tick of a stream, so one would overwrite the other; "
    "round the times to 100 ns";

// Finds two events of one request whose times differ only below the tick under which they are
// stored. `below_tick[i]` tells the times within a tick apart, and `stored_under(i)` gives the
// stream and key of event i. Returns their indexes in order.
template <typename BelowTick, typename StoredUnder>
std::optional<std::pair<std::size_t, std::size_t>> find_tick_collision(
    const std::vector<BelowTick>& below_tick, StoredUnder stored_under) {
  std::vector<std::uint32_t> order(below_tick.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(order, {}, stored_under)) std::ranges::sort(order, {}, stored_under);
  const auto found = std::ranges::adjacent_find(order, [&](std::uint32_t a, std::uint32_t b) {
    return below_tick[a] != below_tick[b] && stored_under(a) == stored_under(b);
  });
  if (found == order.end()) return std::nullopt;
  return std::minmax(found[0], found[1]);
}

}  // namespace weir
