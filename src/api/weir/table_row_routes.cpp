#include "api/weir/table_routes.h"
#include "base/text.h"

namespace weir::api {
namespace {

using TablePtr = std::shared_ptr<table::Table>;

Status post_table_message(Call& call) {
  // Only a writer gets as far as sending a body.
  WEIR_TRY(WEIR_TRY(call.hub.tables().find(call.principal, call.arguments[0]))
               ->authorize(call.principal, Permission::kWrite));
  const table::Message message{WEIR_TRY(call.body(limits::kBodyBytes)),
                               call.query.get("topic").value_or("")};
  WEIR_TRY(with_table(call,
                      [&](const TablePtr& table) { return table->post(call.principal, message); }));
  return call.no_content();
}

Status write_table_page(Call& call, const table::Grid& grid, std::string_view sort, bool is_csv) {
  const std::size_t skip = std::min(WEIR_TRY(call.query.number("skip", 0, INT32_MAX)), grid.size);
  const std::size_t count = WEIR_TRY(call.query.number("count", INT32_MAX, INT32_MAX));
  const std::vector<std::uint32_t> order = WEIR_TRY(table::sorted_rows(grid, sort, skip, count));
  table::GridWriter writer(grid, WEIR_TRY(call.query.boolean("quote_integers", false)));
  call.exchange.set_header("Total-Count", std::to_string(grid.size));
  Buffer& out = call.exchange.reply();
  if (is_csv) {
    call.exchange.set_header("Content-Type", "text/csv; charset=utf-8");
    // By this, a spreadsheet knows the encoding.
    out.append("\xEF\xBB\xBF");
    writer.write_csv_header(out);
  } else {
    out.append('[');
  }
  for (const std::uint32_t& row : order) {
    if (!is_csv && &row != order.data()) out.append(',');
    is_csv ? writer.write_csv(out, row) : writer.write_object(out, row);
    WEIR_TRY(call.exchange.flush_if_large());
  }
  if (!is_csv) out.append(']');
  return {};
}

Status reply_with_table_rows(Call& call, bool is_csv) {
  return with_table(call, [&](const TablePtr& table) -> Status {
    table::RowChanges all = WEIR_TRY(table->read(call.principal));
    WEIR_TRY(WEIR_TRY(row_filter_of(call, *table)).apply(all));
    const table::Grid rows =
        grid_of(table->plan(), table->row_type(), all.rows, table->clock().now());
    const auto text = [&](std::string_view name) { return call.query.get(name).value_or(""); };
    if (text("group").empty() && text("aggregate").empty())
      return write_table_page(call, rows, text("sort"), is_csv);
    return write_table_page(call, WEIR_TRY(grouped(rows, text("group"), text("aggregate"))),
                            fmt::format("{},{}", text("sort"), text("group")), is_csv);
  });
}

Status get_table_rows(Call& call) { return reply_with_table_rows(call, false); }
Status get_table_csv(Call& call) { return reply_with_table_rows(call, true); }

Status get_rejected_messages(Call& call) {
  const TablePtr table = WEIR_TRY(call.hub.tables().find(call.principal, call.arguments[0]));
  WEIR_TRY(table->authorize(call.principal, Permission::kRead));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const table::Rejection& each : table->rejections().kept()) {
    json.begin_object().member("number", each.number).member("time", each.time);
    json.member_or_null("topic", each.topic).member("reason", each.reason);
    json.member("message", each.start).member("bytes", each.bytes).end_object();
  }
  json.end_array();
  return {};
}

}  // namespace

Result<table::RowFilter> row_filter_of(const Call& call, const table::Table& table) {
  constexpr std::string_view kPrefix = "param.";
  TextMap parameters;
  for (const auto& [name, value] : call.query.pairs()) {
    if (name.starts_with(kPrefix))
      parameters[name.substr(kPrefix.size())] += value + kListSeparator;
  }
  return table::RowFilter::make(table.plan(), table.row_type(), parameters,
                                call.query.get("filter").value_or(""));
}

Status with_table(Call& call, const std::function<Status(const TablePtr&)>& use) {
  constexpr int kAttempts = 8;
  Status status(Code::kStale, "");
  for (int attempt = 0; attempt < kAttempts && status.code() == Code::kStale; ++attempt)
    status = use(WEIR_TRY(call.hub.tables().find(call.principal, call.arguments[0])));
  return status;
}

Routes table_row_routes() {
  return {
      {"POST", "/weir/v1/tables/{table}/messages?topic", post_table_message,
       "Applies one message in the table's format", "application/octet-stream -> 204"},
      {"GET", "/weir/v1/tables/{table}/rows?sort&filter&skip&count&group&aggregate&quote_integers",
       get_table_rows, "A table's rows, or their groups; also takes param.NAME", "-> 200 object[]"},
      {"GET", "/weir/v1/tables/{table}/rows.csv?sort&filter&skip&count&group&aggregate",
       get_table_csv, "The same rows as CSV", "-> 200 text/csv"},
      {"GET", "/weir/v1/tables/{table}/rejected", get_rejected_messages,
       "The last messages that could not be read, with reasons", "-> 200 object[]"},
  };
}

}  // namespace weir::api
