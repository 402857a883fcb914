#include "api/routes.h"
#include "api/weir/status_parts.h"

namespace weir::api {

void write_job_status(JsonWriter& json, const push::JobStatus& job) {
  const push::Tally& tally = job.tally;
  write_condition(json.begin_object().member("name", job.name), job.condition);
  json.member("selected", tally.delivered + tally.waiting + tally.lost);
  // A job retries a refused message for ever, so it parks none.
  json.member("delivered", tally.delivered).member("waiting", tally.waiting).member("parked", 0);
  json.member("lost", tally.lost).end_object();
}

void add_job_metrics(Metrics& metrics, const push::JobStatus& job) {
  metrics.add("job_ok", "1 while the job is healthy", {{"name", job.name}},
              job.condition.state == State::kOk);
}

Routes job_routes() { return {}; }

}  // namespace weir::api
