#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

// What the two sides of protocol.h share.
namespace weir::push::forwarding {

inline constexpr std::uint64_t kVersion = 1;
// Stands where an Operation would.
inline constexpr std::uint64_t kDeleteStream = 5;
// The metadata in which a stream keeps its route: the namespaces that it has come through, the
// first one first, separated by commas.
inline constexpr std::string_view kRouteKey = "weir.route";

inline std::string hop_name(std::uint64_t log_id) { return fmt::format("{:016x}", log_id); }

}  // namespace weir::push::forwarding
