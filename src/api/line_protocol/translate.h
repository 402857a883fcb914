#pragma once

#include <chrono>
#include <string_view>

#include "store/namespace.h"

namespace weir::api::line_protocol {

// The unit of the timestamps, from InfluxDB's `precision` parameter.
Result<std::chrono::nanoseconds> parse_precision(std::string_view text);

// Turns line protocol into one request of Updates, which also creates the streams that are
// missing. Points without a timestamp get `now`. An error names the line.
Result<store::WriteRequest> translate(std::string_view text, std::chrono::nanoseconds precision,
                                      Time now, const store::Namespace& space,
                                      const Principal& principal);

}  // namespace weir::api::line_protocol
