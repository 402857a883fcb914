#include "api/routes.h"
#include "api/weir/collect_routes.h"
#include "api/weir/status_parts.h"
#include "base/text.h"

namespace weir::api {
namespace {

double seconds_in(Ticks duration) { return std::chrono::duration<double>(duration).count(); }

Status post_reload(Call& call) {
  const hub::SourceReport report = WEIR_TRY(call.hub.reload(call.principal));
  JsonWriter json = call.reply();
  json.begin_object();
  for (const auto& [name, texts] : {std::pair("added", &report.added),
                                    {"changed", &report.changed},
                                    {"removed", &report.removed},
                                    {"warnings", &report.warnings}}) {
    json.key(name).texts(*texts);
  }
  json.end_object();
  return {};
}

}  // namespace

void write_source_status(JsonWriter& json, const collect::SourceStatus& source) {
  write_condition(json.begin_object().member("name", source.name), source.condition);
  json.member("type", source.type).member("tags", source.tags).member("bad_tags", source.bad_tags);
  json.member_or_null("last_error", as_utf8(source.last_error));
  json.member_or_null("last_error_at",
                      source.last_error_at ? format_time(*source.last_error_at) : "");
  write_json_number(json.member("scans", source.scans).key("scan_seconds").raw_value(),
                    seconds_in(source.scan_time));
  json.member("overruns", source.overruns).member("overflows", source.overflows);
  json.member("unstored_scans", source.unstored_scans).end_object();
}

void add_source_metrics(Metrics& metrics, const collect::SourceStatus& source) {
  const auto add = [&](std::string_view name, std::string_view help, auto value) {
    metrics.add(name, help, {{"name", source.name}}, static_cast<double>(value));
  };
  add("source_ok", "1 while the source is healthy", source.condition.state == State::kOk);
  add("source_tags", "Its tags", source.tags);
  add("source_bad_tags", "Tags whose last reading gave no value", source.bad_tags);
  add("source_scans_total", "Scans that were stored", source.scans);
  add("source_scan_seconds", "The time that the last scan took", seconds_in(source.scan_time));
  add("source_overruns_total", "Scans that were missed", source.overruns);
  add("source_overflows_total", "Times that the device dropped changes", source.overflows);
  add("source_unstored_scans_total", "Scans that the store refused", source.unstored_scans);
}

Routes source_routes() {
  Routes all{{"POST", "/weir/v1/reload", post_reload, "Rereads the configuration file"}};
  for (const Routes& more :
       {source_edit_routes(), probe_routes(), tag_routes(), tag_list_routes()}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

}  // namespace weir::api
