#include "load/victoria_metrics.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <stdexcept>
#include <string>

#include "load/json_lines.h"

namespace weir::load {
namespace {

std::string stream_id_of(simdjson::dom::element labels) {
  return fmt::format("plant,line={},tag={}.value", labels["line"].get_string().value(),
                     labels["tag"].get_string().value());
}

}  // namespace

void read_victoria_metrics_export(HttpClient& http, Audit& audit) {
  const std::string& reply = http.get("/api/v1/export?match%5B%5D=plant_value");
  for_each_json_line(reply, [&](simdjson::dom::element series) {
    const std::string stream_id = stream_id_of(series["metric"]);
    const simdjson::dom::array times = series["timestamps"];
    const simdjson::dom::array values = series["values"];
    if (times.size() != values.size()) {
      throw std::runtime_error(fmt::format("'{}' has unpaired times or values", stream_id));
    }
    auto value = values.begin();
    for (const std::int64_t milliseconds : times) {
      audit.check(stream_id, Time(std::chrono::milliseconds(milliseconds)), *value++);
    }
  });
}

void read_victoria_metrics_instant(HttpClient& http, Time at, Audit& audit) {
  simdjson::dom::parser parser;
  const std::string path = fmt::format("/api/v1/query?query=plant_value&time={}",
                                       at.time_since_epoch() / std::chrono::seconds(1));
  const simdjson::dom::array results = parser.parse(http.get(path))["data"]["result"];
  for (const simdjson::dom::element series : results) {
    const char* value = series["value"].at(1).get_c_str();
    audit.check(stream_id_of(series["metric"]), at, std::stod(value));
  }
}

}  // namespace weir::load
