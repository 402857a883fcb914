#include "api/routes.h"
#include "api/weir/status_parts.h"

namespace weir::api {

void write_source_status(JsonWriter& json, const collect::SourceStatus& source) {
  write_condition(json.begin_object().member("name", source.name), source.condition);
  json.member("unstored_scans", source.unstored_scans).end_object();
}

void add_source_metrics(Metrics& metrics, const collect::SourceStatus& source) {
  metrics.add("source_ok", "1 while the source is healthy", {{"name", source.name}},
              source.condition.state == State::kOk);
}

Routes source_routes() { return {}; }

}  // namespace weir::api
