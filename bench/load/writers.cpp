#include "load/line_protocol.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace weir::load {

void write_line_protocol(const Workload& workload, const Endpoint& endpoint,
                         const Batching& batching) {
  std::atomic<std::size_t> next_event = 0;
  const auto send_requests = [&] {
    HttpClient http(endpoint, "text/plain");
    fmt::memory_buffer body;
    while (true) {
      const std::size_t begin = next_event.fetch_add(batching.events_per_request);
      if (begin >= workload.events()) return;
      const std::size_t end = std::min(begin + batching.events_per_request, workload.events());
      body.clear();
      for (std::size_t event = begin; event < end; ++event) {
        fmt::format_to(fmt::appender(body), FMT_COMPILE("{} value={} {}\n"),
                       workload.series_key(event), workload.value(event),
                       workload.time(event).time_since_epoch().count());
      }
      http.post("", {body.data(), body.size()});
    }
  };

  std::vector<std::future<void>> connections(batching.connections);
  for (auto& connection : connections) connection = std::async(std::launch::async, send_requests);
  for (auto& connection : connections) connection.get();
}

}  // namespace weir::load
