#include "api/routes.h"
#include "base/text.h"

namespace weir::api {
namespace {

void write_condition(JsonWriter& json, const Condition& condition) {
  json.member("state", state_name(condition.state)).member("message", as_utf8(condition.message));
}

void write_job(JsonWriter& json, const push::JobStatus& job) {
  const push::Tally& tally = job.tally;
  write_condition(json.begin_object().member("name", job.name), job.condition);
  json.member("selected", tally.delivered + tally.waiting + tally.lost);
  // A job retries a refused message for ever, so it parks none.
  json.member("delivered", tally.delivered).member("waiting", tally.waiting).member("parked", 0);
  json.member("lost", tally.lost).end_object();
}

Status get_status(Call& call) {
  const hub::HubStatus status = call.hub.status(call.principal);
  JsonWriter json = call.reply();
  json.begin_object().key("sources").begin_array();
  for (const collect::SourceStatus& source : status.sources) {
    write_condition(json.begin_object().member("name", source.name), source.condition);
    json.member("unstored_scans", source.unstored_scans).end_object();
  }
  json.end_array().key("jobs").begin_array();
  for (const push::JobStatus& job : status.jobs) write_job(json, job);
  json.end_array().key("tables").begin_array().end_array();

  write_condition(json.key("store").begin_object(), status.store.condition);
  json.member("free_bytes", status.store.free_bytes).key("damage").begin_array();
  for (const std::string& note : status.store.damage) json.value(note);
  json.end_array().end_object().end_object();
  return {};
}

Status get_health(Call& call) {
  call.reply().begin_object().member("state", "serving").end_object();
  return {};
}

}  // namespace

Routes status_routes() {
  return {
      {"GET", "/healthz", get_health, Access::kPublic},
      {"HEAD", "/healthz", get_health, Access::kPublic},
      {"GET", "/weir/v1/status", get_status},
  };
}

}  // namespace weir::api
