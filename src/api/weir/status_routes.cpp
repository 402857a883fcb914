#include "api/routes.h"
#include "api/weir/status_parts.h"
#include "base/text.h"

namespace weir::api {
namespace {

Status get_status(Call& call) {
  const hub::HubStatus status = call.hub.status(call.principal);
  JsonWriter json = call.reply();
  json.begin_object().key("sources").begin_array();
  for (const collect::SourceStatus& source : status.sources) write_source_status(json, source);
  json.end_array().key("jobs").begin_array();
  for (const push::JobStatus& job : status.jobs) write_job_status(json, job);
  json.end_array().key("tables").begin_array().end_array();

  write_condition(json.key("store").begin_object(), status.store.condition);
  json.member("free_bytes", status.store.free_bytes).key("damage").begin_array();
  for (const std::string& note : status.store.damage) json.value(note);
  json.end_array().end_object().end_object();
  return {};
}

Status get_metrics(Call& call) {
  const hub::HubStatus status = call.hub.status(call.principal);
  Metrics metrics;
  metrics.add("store_ok", "1 while the store is healthy", {},
              status.store.condition.state == State::kOk);
  metrics.add("disk_free_bytes", "Free space for the data folder", {},
              static_cast<double>(status.store.free_bytes));
  for (const collect::SourceStatus& source : status.sources) add_source_metrics(metrics, source);
  for (const push::JobStatus& job : status.jobs) add_job_metrics(metrics, job);
  call.exchange.set_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
  call.exchange.reply().append(metrics.text());
  return {};
}

Status get_health(Call& call) {
  call.reply().begin_object().member("state", "serving").end_object();
  return {};
}

}  // namespace

void write_condition(JsonWriter& json, const Condition& condition) {
  json.member("state", state_name(condition.state)).member("message", as_utf8(condition.message));
}

Routes status_routes() {
  return {
      {"GET", "/healthz", get_health, "Answers once the hub is serving", "-> 200 object",
       Access::kPublic},
      {"HEAD", "/healthz", get_health, "Answers once the hub is serving", "-> 200 object",
       Access::kPublic},
      {"GET", "/weir/v1/status", get_status, "The state of the sources, the jobs and the store"},
      {"GET", "/metrics", get_metrics, "Figures for Prometheus", "-> 200 text/plain",
       Access::kTokenOrSecret},
  };
}

}  // namespace weir::api
