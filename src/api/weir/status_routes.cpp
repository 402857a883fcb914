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
  json.end_array().key("tables").begin_array();
  for (const table::TableStatus& table : status.tables) write_table_status(json, table);
  json.end_array();

  write_condition(json.key("store").begin_object(), status.store.condition);
  json.member("free_bytes", status.store.free_bytes).key("damage").begin_array();
  for (const std::string& note : status.store.damage) json.value(note);
  json.end_array().end_object().end_object();
  return {};
}

Status add_namespace_metrics(Call& call, Metrics& metrics) {
  store::Store& store = call.hub.store();
  for (const std::string& tenant : store.list_tenants(call.principal)) {
    if (!call.principal.has(Right::kRead, tenant)) continue;
    for (const store::Namespace* space : WEIR_TRY(store.list_namespaces(call.principal, tenant))) {
      const auto add = [&](std::string_view name, std::string_view help, std::uint64_t value) {
        metrics.add(name, help, {{"tenant", tenant}, {"namespace", space->name().id}},
                    static_cast<double>(value));
      };
      const std::size_t streams =
          WEIR_TRY(space->catalog(call.principal)).unchecked().stream_count();
      add("streams", "Streams that exist", streams);
      add("commits_total", "Synced commits to the log",
          WEIR_TRY(space->commits(call.principal)).end().sequence);
      add("events_total", "Events written or removed since the start", space->rows_committed());
      add("signups", "Signups that the caller can see",
          WEIR_TRY(call.hub.signups().list({*space, call.principal})).size());
    }
  }
  return {};
}

Status get_metrics(Call& call) {
  const hub::HubStatus status = call.hub.status(call.principal);
  Metrics metrics;
  metrics.add("store_ok", "1 while the store is healthy", {},
              status.store.condition.state == State::kOk);
  metrics.add("disk_free_bytes", "Free space for the data folder", {},
              static_cast<double>(status.store.free_bytes));
  WEIR_TRY(add_namespace_metrics(call, metrics));
  for (const collect::SourceStatus& source : status.sources) add_source_metrics(metrics, source);
  for (const push::JobStatus& job : status.jobs) add_job_metrics(metrics, job);
  for (const table::TableStatus& table : status.tables) add_table_metrics(metrics, table);
  call.exchange.set_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
  call.exchange.reply().append(metrics.text());
  return {};
}

Status get_totals(Call& call) {
  store::Store& store = call.hub.store();
  std::uint64_t streams = 0;
  std::uint64_t events = 0;
  std::uint64_t bytes = 0;
  for (const std::string& tenant : store.list_tenants(call.principal)) {
    if (!call.principal.has(Right::kRead, tenant)) continue;
    for (const store::Namespace* space : WEIR_TRY(store.list_namespaces(call.principal, tenant))) {
      streams += WEIR_TRY(space->catalog(call.principal)).unchecked().stream_count();
      events += space->rows_committed();
      bytes += space->history_use().bytes;
    }
  }
  JsonWriter json = call.reply();
  json.begin_object().member("streams", streams).member("events", events);
  json.member("history_bytes", bytes).end_object();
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
      {"GET", "/weir/v1/totals", get_totals,
       "Streams, events since the start, and bytes of history, in the caller's tenants"},
      {"GET", "/metrics", get_metrics, "Figures for Prometheus", "-> 200 text/plain",
       Access::kTokenOrSecret},
  };
}

}  // namespace weir::api
