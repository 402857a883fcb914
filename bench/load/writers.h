#pragma once

#include <cstddef>

#include "load/http_client.h"
#include "load/workload.h"

namespace weir::load {

struct Batching {
  std::size_t events_per_request = 5'000;
  std::size_t connections = 4;
};

// Posts every event to the endpoint's URL as InfluxDB line protocol. A free connection takes the
// next request, so neighbouring requests may arrive out of order. Throws if any is refused.
void write_line_protocol(const Workload& workload, const Endpoint& endpoint,
                         const Batching& batching);

// Defines a type and the workload's streams under the same ids as line protocol gives them, and
// then sends the events. The endpoint's URL is the whole of it.
void write_omf(const Workload& workload, const Endpoint& endpoint, const Batching& batching);

}  // namespace weir::load
