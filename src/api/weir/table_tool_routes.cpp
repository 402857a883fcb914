#include "api/weir/settings_json.h"
#include "api/weir/table_routes.h"
#include "base/text.h"
#include "table/column_file.h"
#include "table/inference.h"
#include "table/preview.h"

namespace weir::api {
namespace {

const SettingList& draft_options() {
  using Kind = Setting::Kind;
  static const SettingList options{
      {.name = "sample"},
      {.name = "count", .kind = Kind::kInteger, .least = 0, .most = 1'000'000},
      {.name = "wait", .kind = Kind::kDuration, .least = 1, .most = 3'600'000},
      {.name = "refresh", .kind = Kind::kDuration, .preset = "1s"},
  };
  return options;
}

// A table that is not saved, and where its messages are to come from.
struct TableDraft {
  table::TableSettings given;
  Settings options;
  const store::Namespace* space;

  table::Listening listening(std::int64_t usual_count, Ticks usual_wait) const {
    return {static_cast<std::size_t>(options.find<std::int64_t>("count").value_or(usual_count)),
            options.find<Ticks>("wait").value_or(usual_wait), space};
  }
};

Result<TableDraft> read_table_draft(Call& call) {
  WEIR_TRY(call.principal.authorize(Right::kAdminister, std::nullopt));
  const Json body = WEIR_TRY(call.json_body());
  Cells cells;
  WEIR_TRY(read_settings(body, draft_options(), cells, "settings"));
  Settings options("", "the body");
  WEIR_TRY(options.read(draft_options(), cells));
  const Json settings = body["settings"];
  const std::string name = settings["name"].present() ? settings["name"].text() : "preview";
  table::TableSettings given =
      WEIR_TRY(call.hub.tables().read_draft(call.principal, name, [&](const auto* old) {
        return read_table_definition(settings, name, old, false);
      }));
  const auto space = call.hub.store().find_namespace(
      call.principal, {given.table.text("tenant"), given.table.text("namespace")});
  return TableDraft{std::move(given), std::move(options), space.ok() ? *space : nullptr};
}

Status infer_table_columns(Call& call) {
  const TableDraft draft = WEIR_TRY(read_table_draft(call));
  const table::TablePlan plan = WEIR_TRY(table::plan_intake(draft.given));
  std::vector<table::Delivery> messages;
  if (draft.options.has("sample")) {
    messages.push_back({draft.options.text("sample")});
  } else {
    messages = WEIR_TRY(table::gather_samples(plan, draft.listening(20, std::chrono::seconds(10))));
  }
  const table::Inference found = WEIR_TRY(table::infer_columns(plan, messages));
  JsonWriter json = call.reply();
  json.begin_object().member("messages", messages.size()).key("settings").begin_object();
  write_settings(json, joined({table::table_settings(), plan.format->settings}), found.settings);
  write_table_columns(json.end_object(), found.columns);
  json.key("doubts").texts(found.doubts).end_object();
  return {};
}

// Gathers what messages say, and writes it as a line of JSON.
class PreviewLines {
 public:
  PreviewLines(const table::TablePlan& plan, const Clock& clock)
      : plan_(plan), clock_(clock), reader_(plan), records_(plan.columns, plan.decimal_mark) {}

  void add(const table::Delivery& delivery) {
    ++messages_;
    if (records_.size() >= kMostRows || rejected_.size() >= table::Rejections::kKept) return;
    const table::Message message{delivery.body, delivery.topic};
    const Status status =
        delivery.fault.ok() ? reader_.read(message, clock_.now(), records_) : delivery.fault;
    if (!status.ok()) rejected_.push_back(table::Rejection::of(message, status, clock_.now()));
  }

  void write_line(Buffer& out) {
    const table::Grid grid = grid_of(plan_, records_);
    table::GridWriter writer(grid, true);
    JsonWriter json(out);
    json.begin_object().member("messages", messages_).key("rows").begin_array();
    for (std::size_t row = 0; row < std::min(grid.size, kMostRows); ++row)
      writer.write_object(json.raw_value(), row);
    json.end_array().key("rejected").begin_array();
    for (const table::Rejection& each : std::exchange(rejected_, {}))
      json.begin_object().member("reason", each.reason).member("message", each.start).end_object();
    json.end_array().end_object();
    out.append('\n');
    records_.truncate(0);
  }

 private:
  static constexpr std::size_t kMostRows = 1000;

  const table::TablePlan& plan_;
  const Clock& clock_;
  table::MessageReader reader_;
  table::Records records_;
  std::vector<table::Rejection> rejected_;
  std::uint64_t messages_ = 0;
};

Status preview_table(Call& call) {
  const TableDraft draft = WEIR_TRY(read_table_draft(call));
  const table::TablePlan plan = WEIR_TRY(table::plan_table(draft.given));
  PreviewLines lines(plan, call.hub.clock());
  Buffer& out = call.exchange.reply();
  call.exchange.set_header("Content-Type", "application/x-ndjson");
  std::optional<std::chrono::steady_clock::time_point> next_line;
  const auto take = [&](std::span<const table::Delivery> arrived) -> Status {
    for (const table::Delivery& delivery : arrived) lines.add(delivery);
    if (!call.exchange.is_open()) return {Code::kUnavailable, "the preview was stopped"};
    const auto now = std::chrono::steady_clock::now();
    if (next_line && now < *next_line) return {};
    next_line = now + std::min<Ticks>(draft.options.get<Ticks>("refresh"), std::chrono::minutes(1));
    WEIR_TRY(call.renew_principal());
    lines.write_line(out);
    return call.exchange.flush();
  };
  Status status;
  if (draft.options.has("sample")) {
    lines.add({draft.options.text("sample")});
  } else {
    status = table::listen(plan, draft.listening(0, std::chrono::minutes(10)), take);
  }
  if (status.ok()) {
    lines.write_line(out);
  } else if (next_line) {
    JsonWriter(out).begin_object().member("error", as_utf8(status.message())).end_object();
    out.append('\n');
  }
  return next_line ? Status() : status;
}

Status save_table_columns(Call& call) {
  WEIR_TRY(call.principal.authorize(Right::kAdminister, std::nullopt));
  std::vector<Cells> columns = WEIR_TRY(read_table_columns(WEIR_TRY(call.json_body())["column"]));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Settings column = WEIR_TRY(hub::read_column_cells(columns[i], i));
    WEIR_TRY(table::read_column(column));
    columns[i] = column.cells();
  }
  call.exchange.set_header("Content-Type", "application/xml");
  call.exchange.reply().append(table::save_columns(columns));
  return {};
}

Status load_table_columns(Call& call) {
  WEIR_TRY(call.principal.authorize(Right::kAdminister, std::nullopt));
  const std::string_view xml = WEIR_TRY(call.body(limits::kMiB));
  std::vector<Cells> columns;
  for (const Settings& column : WEIR_TRY(table::load_columns(xml, "the column file")))
    columns.push_back(column.cells());
  JsonWriter json = call.reply();
  write_table_columns(json.begin_object(), columns);
  json.end_object();
  return {};
}

}  // namespace

Routes table_tool_routes() {
  return {
      {"POST", "/weir/v1/table-tools/infer", infer_table_columns,
       "Works out columns from a sample or from a subscription", "object -> 200 object"},
      {"POST", "/weir/v1/table-tools/preview", preview_table,
       "The records of a table that is not saved, as they come",
       "object -> 200 application/x-ndjson"},
      {"POST", "/weir/v1/table-tools/save-columns", save_table_columns, "Columns as an XML file",
       "object -> 200 application/xml"},
      {"POST", "/weir/v1/table-tools/load-columns", load_table_columns,
       "The columns of an XML file", "application/xml -> 200 object"},
  };
}

}  // namespace weir::api
