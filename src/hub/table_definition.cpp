#include "hub/table_definition.h"

#include "base/text.h"
#include "hub/config_schema.h"
#include "hub/text_map_json.h"

namespace weir::hub {
namespace {

std::string_view cell_or(const Cells& cells, std::string_view key, std::string_view otherwise) {
  const auto found = cells.find(key);
  return found == cells.end() ? otherwise : found->second;
}

template <typename Kind>
Result<const Kind*> kind_called(const std::vector<Kind>& kinds, std::string_view name,
                                std::string_view key) {
  const Result<SettingValue> choice = parse_setting(type_setting(kinds), name);
  if (!choice.ok())
    return choice.status().with_context(key).with_parameter("Key", std::string(key));
  return &*std::ranges::find(kinds, std::get<std::string>(*choice), &Kind::name);
}

}  // namespace

TableDefinition TableDefinition::of(const table::TableSettings& given) {
  TableDefinition definition{given.table.cells()};
  // Its columns are among the others by now.
  definition.settings.erase("column_file");
  for (const Settings& column : given.columns) definition.columns.push_back(column.cells());
  if (given.subscription) definition.subscription = given.subscription->cells();
  return definition;
}

Result<SettingList> TableDefinition::table_keys(std::string_view format) {
  const table::Format* found = WEIR_TRY(kind_called(table::formats(), format, "format"));
  return joined({placement_settings(), table::table_settings(), found->settings});
}

Result<SettingList> TableDefinition::subscription_keys(std::string_view type) {
  const auto& kinds = table::subscription_kinds();
  const table::SubscriptionKind* found = WEIR_TRY(kind_called(kinds, type, "subscription.type"));
  return joined({{type_setting(kinds)}, found->settings});
}

Result<SettingList> TableDefinition::table_keys() const {
  return table_keys(cell_or(settings, "format", "json"));
}

Result<SettingList> TableDefinition::subscription_keys() const {
  return subscription_keys(cell_or(subscription, "type", ""));
}

Result<Settings> read_column_cells(const Cells& cells, std::size_t index) {
  Settings column("", fmt::format("column {} ({})", index + 1, quote(cell_or(cells, "name", ""))));
  WEIR_TRY(column.read(table::column_settings(), cells));
  return column;
}

Result<table::TableSettings> TableDefinition::read(const std::string& folder) const {
  const std::string place = "table " + quote(name());
  table::TableSettings given{.table = Settings("", place), .folder = folder};
  WEIR_TRY(given.table.read(WEIR_TRY(table_keys()), settings));
  if (given.table.has("column_file"))
    return given.table.blame("column_file", "can be set only in the configuration file");
  for (const Cells& column : columns)
    given.columns.push_back(WEIR_TRY(read_column_cells(column, given.columns.size())));
  if (subscription.empty()) return given;
  given.subscription.emplace("subscription", place);
  WEIR_TRY(given.subscription->read(WEIR_TRY(subscription_keys()), subscription));
  return given;
}

std::string TableDefinition::to_json() const {
  Buffer text;
  JsonWriter json(text);
  write_text_map(json.begin_object().member("version", 1).key("settings"), settings);
  write_text_map(json.key("subscription"), subscription);
  json.key("columns").begin_array();
  for (const Cells& column : columns) write_text_map(json, column);
  json.end_array().end_object();
  return text.str();
}

Result<TableDefinition> TableDefinition::from_json(std::string_view text) {
  const Json json = Json::parse(text);
  TableDefinition read{read_text_map(json["settings"]), {}, read_text_map(json["subscription"])};
  for (const Json& column : json["columns"].items()) read.columns.push_back(read_text_map(column));
  if (json["version"].integer() != 1 || !read.settings.contains("name"))
    json.fail("it is not a table of this version of Weir");
  WEIR_TRY(json.status());
  return read;
}

}  // namespace weir::hub
