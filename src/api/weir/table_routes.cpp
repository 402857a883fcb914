#include "api/weir/table_routes.h"

#include "api/routes.h"
#include "api/weir/settings_json.h"
#include "api/weir/status_parts.h"
#include "base/text.h"

namespace weir::api {
namespace {

using TableEntry = hub::TableSet::Entry;

void write_table_figures(JsonWriter& json, const table::TableStatus& status) {
  write_condition(json.member("name", status.name), status.condition);
  json.member("rows", status.rows).member("messages", status.messages);
  json.member("rejected", status.rejected).member("late", status.late);
  json.member("evicted", status.evicted).member("dropped", status.dropped);
  json.member("adjusted_times", status.adjusted_times);
}

void write_table_shape(JsonWriter& json, const table::Table& table) {
  const table::TablePlan& plan = table.plan();
  json.member("tenant", table.space().name().tenant).member("namespace", table.space().name().id);
  json.member_or_null("subscription", plan.subscription ? plan.subscription->type : "");
  json.key("id_columns").begin_array();
  for (const std::size_t id : plan.ids) json.value(plan.columns[id].name);
  json.end_array();
  json.member_or_null("time_column", plan.time_id ? plan.columns[*plan.time_id].name : "");
  json.member_or_null("window", plan.window == Ticks::zero() ? "" : format_duration(plan.window));
  json.member("realtime_limit", format_duration(plan.realtime_limit));
  json.key("parameters").begin_object();
  for (const auto& [name, value] : plan.parameters) json.member(name, value);
  write_headings(json.end_object(), table::headings_of(plan));
}

void write_table_settings(JsonWriter& json, const hub::TableDefinition& definition) {
  json.key("settings").begin_object();
  if (const auto keys = definition.table_keys(); keys.ok())
    write_settings(json, *keys, definition.settings);
  write_table_columns(json, definition.columns);
  if (const auto keys = definition.subscription_keys(); keys.ok()) {
    write_settings(json.key("subscription").begin_object(), *keys, definition.subscription);
    json.end_object();
  }
  json.end_object();
}

void write_table(JsonWriter& json, const TableEntry& entry, const Principal& principal) {
  write_table_figures(json.begin_object(), entry.status);
  json.member("origin", entry.is_in_file ? "file" : "api");
  if (entry.table) write_table_shape(json, *entry.table);
  if (principal.has(Right::kAdminister, std::nullopt)) write_table_settings(json, entry.definition);
  json.end_object();
}

Status list_tables(Call& call) {
  JsonWriter json = call.reply();
  json.begin_array();
  for (const TableEntry& entry : call.hub.tables().list(call.principal))
    write_table(json, entry, call.principal);
  json.end_array();
  return {};
}

Status reply_with_table(Call& call, int status) {
  const std::vector<TableEntry> found = call.hub.tables().list(call.principal, call.arguments[0]);
  if (found.empty())
    return error(Code::kNotFound, "there is no table {}", quote(call.arguments[0]));
  JsonWriter json = call.reply(status);
  write_table(json, found[0], call.principal);
  return {};
}

Status get_table(Call& call) { return reply_with_table(call, 200); }

Status edit_table(Call& call) {
  WEIR_TRY(call.principal.authorize(Right::kAdminister, std::nullopt));
  const Json body = WEIR_TRY(call.json_body());
  const std::string& name = call.arguments[0];
  const bool is_patch = call.exchange.method() == "PATCH";
  const auto change = [&](const hub::TableDefinition* old) -> Result<hub::TableDefinition> {
    if (is_patch && old == nullptr)
      return error(Code::kNotFound, "there is no table {}", quote(name));
    return read_table_definition(body, name, old, is_patch);
  };
  const bool is_new = WEIR_TRY(call.hub.tables().edit(call.principal, name, change));
  return reply_with_table(call, is_new ? 201 : 200);
}

Status delete_table(Call& call) {
  WEIR_TRY(call.hub.tables().remove(call.principal, call.arguments[0]));
  return call.no_content();
}

// No reply shows a secret, so a client cannot be expected to send it back. It is never sent on to
// another broker.
Status read_subscription(const Json& body, const hub::TableDefinition* old, Cells& cells) {
  cells.clear();
  if (!body.present()) return {};
  const SettingList keys = WEIR_TRY(hub::TableDefinition::subscription_keys(body["type"].text()));
  const auto is_same = [&](const std::string& key) {
    return old->subscription.contains(key) && old->subscription.at(key) == body[key].text();
  };
  if (old != nullptr && is_same("url") && is_same("username")) {
    std::ranges::copy_if(old->subscription, std::inserter(cells, cells.end()),
                         [&](const auto& cell) {
                           const Setting* setting = find_setting(keys, cell.first);
                           return setting != nullptr && setting->secret;
                         });
  }
  return read_settings(body, keys, cells);
}

}  // namespace

Result<std::vector<Cells>> read_table_columns(const Json& list) {
  std::vector<Cells> columns;
  for (const Json& item : list.items()) {
    if (columns.size() == table::kMostColumns)
      return invalid("a table has at most {} columns", table::kMostColumns);
    WEIR_TRY(read_settings(item, table::column_settings(), columns.emplace_back()));
  }
  WEIR_TRY(list.status());
  return columns;
}

Result<hub::TableDefinition> read_table_definition(const Json& body, const std::string& name,
                                                   const hub::TableDefinition* old, bool is_patch) {
  hub::TableDefinition definition = is_patch ? *old : hub::TableDefinition();
  if (body["format"].present()) definition.settings["format"] = body["format"].text();
  WEIR_TRY(read_settings(body, WEIR_TRY(definition.table_keys()), definition.settings));
  for (const auto& [key, value] : body.members()) {
    if (key == "column") definition.columns = WEIR_TRY(read_table_columns(value));
    if (key == "subscription") WEIR_TRY(read_subscription(value, old, definition.subscription));
    if (key == "column" || key == "subscription" || !value.present())
      definition.settings.erase(key);
  }
  WEIR_TRY(name_from_path(definition.settings, name));
  return definition;
}

void write_table_columns(JsonWriter& json, std::span<const Cells> columns) {
  json.key("column").begin_array();
  for (const Cells& column : columns) {
    write_settings(json.begin_object(), table::column_settings(), column);
    json.end_object();
  }
  json.end_array();
}

void write_headings(JsonWriter& json, std::span<const table::Heading> headings) {
  json.key("columns").begin_array();
  for (const auto& [name, type] : headings)
    json.begin_object().member("name", name).member("type", name_of(type)).end_object();
  json.end_array();
}

void write_table_status(JsonWriter& json, const table::TableStatus& table) {
  write_table_figures(json.begin_object(), table);
  json.end_object();
}

void add_table_metrics(Metrics& metrics, const table::TableStatus& table) {
  const auto add = [&](std::string_view name, std::string_view help, auto value) {
    metrics.add(name, help, {{"name", table.name}}, static_cast<double>(value));
  };
  add("table_ok", "1 while the table is healthy", table.condition.state == State::kOk);
  add("table_rows", "Its rows", table.rows);
  add("table_messages_total", "Messages that were applied", table.messages);
  add("table_rejected_total", "Messages that could not be read", table.rejected);
  add("table_late_total", "Records from before its window", table.late);
  add("table_evicted_total", "Rows that went because it was full", table.evicted);
  add("table_adjusted_times_total", "Local times that fell into a change of the clocks",
      table.adjusted_times);
}

Routes table_routes() {
  constexpr std::string_view kTable = "/weir/v1/tables/{table}";
  constexpr std::string_view kObjects = "object -> 200 object";
  Routes all{
      {"GET", "/weir/v1/tables", list_tables, "The tables that the caller may read",
       "-> 200 object[]"},
      {"GET", kTable, get_table, "A table's columns, state and settings"},
      {"PUT", kTable, edit_table, "Creates a table or replaces its settings", kObjects},
      {"PATCH", kTable, edit_table, "Changes some of a table's settings", kObjects},
      {"DELETE", kTable, delete_table, "Deletes a table and its rows", "-> 204"},
  };
  for (const Routes& more : {table_row_routes(), table_live_routes(), table_tool_routes()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

}  // namespace weir::api
