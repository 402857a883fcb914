#pragma once

#include <cstdint>
#include <string>

namespace weir::store {

// Runs random definitions, writes, reads, flushes, merges, trims, failures, kills and power cuts
// on a simulated disk, and compares history and the log with a plain model throughout. Returns
// the first difference, or nothing. Syncs of paths that contain `ignored_syncs` do nothing.
std::string simulate(std::uint64_t seed, const std::string& ignored_syncs = "");

}  // namespace weir::store
