#include "load/writers.h"

#include <fmt/chrono.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace weir::load {
namespace {

// Sends items 0 to `count` over several connections. `fill(body, begin, end)` writes one request.
template <typename Connect, typename Fill>
void send_in_parallel(std::size_t count, const Batching& batching, Connect connect, Fill fill) {
  std::atomic<std::size_t> next = 0;
  const auto send_requests = [&] {
    HttpClient http = connect();
    fmt::memory_buffer body;
    for (std::size_t begin = 0; (begin = next.fetch_add(batching.events_per_request)) < count;) {
      body.clear();
      fill(body, begin, std::min(begin + batching.events_per_request, count));
      http.post("", {body.data(), body.size()});
    }
  };
  std::vector<std::future<void>> connections(batching.connections);
  for (auto& connection : connections) connection = std::async(std::launch::async, send_requests);
  for (auto& connection : connections) connection.get();
}

HttpClient omf_client(const Endpoint& endpoint, const std::string& message_type) {
  HttpClient http(endpoint);
  for (const char* header : {"messageformat: json", "omfversion: 1.2"}) http.add_header(header);
  http.add_header("messagetype: " + message_type);
  return http;
}

}  // namespace

void write_line_protocol(const Workload& workload, const Endpoint& endpoint,
                         const Batching& batching) {
  send_in_parallel(
      workload.events(), batching, [&] { return HttpClient(endpoint, "text/plain"); },
      [&](fmt::memory_buffer& body, std::size_t begin, std::size_t end) {
        for (std::size_t event = begin; event < end; ++event) {
          fmt::format_to(fmt::appender(body), FMT_COMPILE("{} value={} {}\n"),
                         workload.series_key(event), workload.value(event),
                         workload.time(event).time_since_epoch().count());
        }
      });
}

void write_omf(const Workload& workload, const Endpoint& endpoint, const Batching& batching) {
  omf_client(endpoint, "type")
      .post("", R"([{"id":"Reading","type":"object","classification":"dynamic","properties":{
      "Timestamp":{"type":"string","format":"date-time","isindex":true},
      "Value":{"type":"number","format":"float64"}}}])");
  send_in_parallel(
      workload.streams(), {5'000, 1}, [&] { return omf_client(endpoint, "container"); },
      [&](fmt::memory_buffer& body, std::size_t begin, std::size_t end) {
        for (std::size_t stream = begin; stream < end; ++stream) {
          fmt::format_to(fmt::appender(body), R"({}{{"id":"{}","typeid":"Reading"}})",
                         stream == begin ? '[' : ',', workload.stream_id(stream));
        }
        body.push_back(']');
      });
  send_in_parallel(
      workload.events(), batching, [&] { return omf_client(endpoint, "data"); },
      [&](fmt::memory_buffer& body, std::size_t begin, std::size_t end) {
        std::string time;
        for (std::size_t event = begin; event < end; ++event) {
          if (event == begin || workload.time(event) != workload.time(event - 1)) {
            time = fmt::format(
                "{:%FT%T}Z",
                fmt::gmtime(std::chrono::system_clock::to_time_t(workload.time(event))));
          }
          fmt::format_to(
              fmt::appender(body),
              FMT_COMPILE(R"({}{{"containerid":"{}","values":[{{"Timestamp":"{}","Value":{}}}]}})"),
              event == begin ? '[' : ',', workload.stream_id(event), time, workload.value(event));
        }
        body.push_back(']');
      });
}

}  // namespace weir::load
