#include "api/weir/collect_routes.h"
#include "base/text.h"
#include "hub/tag_import.h"
#include "hub/tag_sheet.h"

namespace weir::api {
namespace {

using hub::ImportReport;

Status export_tag_list(Call& call) {
  hub::SourceDefinitions sources = WEIR_TRY(call.hub.sources().view(call.principal)).current;
  if (const auto name = call.query.get("source")) {
    const auto found = hub::find_source(sources, *name);
    if (found == sources.end()) return hub::no_such_source(*name);
    sources = {*found};
  }
  const char separator = WEIR_TRY(call.query.boolean("semicolons", false)) ? ';' : ',';
  call.exchange.set_header("Content-Type", "text/csv; charset=utf-8");
  call.exchange.reply().append(hub::write_tag_sheet(sources, separator));
  return {};
}

void write_imported(JsonWriter& json, const std::vector<ImportReport::Tag>& tags) {
  json.begin_array();
  for (const ImportReport::Tag& tag : tags) {
    json.begin_object().member("source", tag.source).member("name", tag.name);
    if (tag.row > 0) json.member("row", tag.row);
    json.key("differences").begin_array();
    for (const auto& [column, before, after] : tag.differences) {
      json.begin_object().member("column", column).member("before", before).member("after", after);
      json.end_object();
    }
    json.end_array().end_object();
  }
  json.end_array();
}

void write_import_report(JsonWriter& json, const ImportReport& report) {
  write_imported(json.begin_object().key("added"), report.added);
  write_imported(json.key("changed"), report.changed);
  write_imported(json.key("removed"), report.removed);
  json.member("unchanged", report.unchanged).key("errors").begin_array();
  for (const auto& [row, column, message] : report.mistakes) {
    json.begin_object().member("row", row).member("column", column);
    json.member("message", as_utf8(message)).end_object();
  }
  json.end_array().end_object();
}

Status import_tag_list(Call& call) {
  hub::SourceSet& sources = call.hub.sources();
  hub::SourceSet::View preview = WEIR_TRY(sources.view(call.principal));
  const bool removes_missing = WEIR_TRY(call.query.boolean("remove_missing", false));
  const hub::ImportOptions options{std::string(call.query.get("source").value_or("")),
                                   removes_missing};
  const std::string_view sheet = WEIR_TRY(call.body(limits::kDefinitionBodyBytes));
  ImportReport report;
  if (WEIR_TRY(call.query.boolean("apply", false))) {
    WEIR_TRY(sources.edit(call.principal, [&](hub::SourceSet::View& view) -> Status {
      report = WEIR_TRY(hub::import_tags(view, sheet, options));
      if (report.mistakes.empty()) return {};
      return invalid("nothing was imported, for {} error(s); the first is in {}",
                     report.mistakes.size(), report.mistakes.front().message);
    }));
  } else {
    report = WEIR_TRY(hub::import_tags(preview, sheet, options));
  }
  JsonWriter json = call.reply();
  write_import_report(json, report);
  return {};
}

}  // namespace

Routes tag_list_routes() {
  return {
      {"GET", "/weir/v1/tag-list?source&semicolons", export_tag_list,
       "The settings of the tags, for a spreadsheet", "-> 200 text/csv"},
      {"POST", "/weir/v1/tag-list?source&apply&remove_missing", import_tag_list,
       "Previews or applies a list of tags", "text/csv -> 200 object"},
  };
}

}  // namespace weir::api
