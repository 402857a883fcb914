#include "hub/table_config.h"

#include <filesystem>

#include "base/input.h"
#include "hub/config_parts.h"
#include "model/id.h"
#include "table/column_file.h"

namespace weir::hub {
namespace {

Result<table::TableSettings> read_table_settings(const ConfigTable& entry,
                                                 const std::string& folder) {
  const Settings format = WEIR_TRY(entry.peek(*find_setting(table::table_settings(), "format")));
  const SettingList keys = WEIR_TRY(TableDefinition::table_keys(format.text("format")));
  table::TableSettings given{WEIR_TRY(entry.read(keys, {"column", "subscription"}))};
  given.folder = folder;
  if (given.table.has("column_file")) {
    const std::string path = std::filesystem::path(folder) / given.table.text("column_file");
    const std::string xml = WEIR_TRY(given.table.check("column_file", read_input(path)));
    given.columns = WEIR_TRY(table::load_columns(xml, path));
  }
  for (const ConfigTable& column : WEIR_TRY(entry.tables("column")))
    given.columns.push_back(WEIR_TRY(column.read(table::column_settings())));

  const ConfigTable subscription = WEIR_TRY(entry.table("subscription"));
  const bool is_empty = subscription.read({}).ok();
  if (is_empty) return given;
  const auto* kind = WEIR_TRY(read_kind(subscription, table::subscription_kinds()));
  given.subscription =
      WEIR_TRY(subscription.read(WEIR_TRY(TableDefinition::subscription_keys(kind->name))));
  return given;
}

}  // namespace

Result<TableConfig> TableConfig::plan(const table::TableSettings& given) {
  if (const Status valid = check_id(given.table.text("name")); !valid.ok())
    return given.table.blame("name", valid.message());
  store::NamespaceName space = WEIR_TRY(read_placement(given.table));
  table::TablePlan planned = WEIR_TRY(table::plan_table(given));
  return TableConfig{TableDefinition::of(given), std::move(space), std::move(planned)};
}

Result<TablesConfig> read_tables(const ConfigTable& root, const std::string& file_name) {
  TablesConfig config{.folder = std::filesystem::path(file_name).parent_path()};
  UniqueNames names("table");
  for (const ConfigTable& entry : WEIR_TRY(root.tables("table"))) {
    const table::TableSettings given = WEIR_TRY(read_table_settings(entry, config.folder));
    WEIR_TRY(names.add(given.table));
    if (config.tables.size() == kMostTables)
      return given.table.blame("name", fmt::format("a hub has at most {} tables", kMostTables));
    config.tables.push_back(WEIR_TRY(TableConfig::plan(given)));
  }
  return config;
}

Result<table::TableSettings> load_table_settings(const std::string& file_name,
                                                 std::string_view name) {
  const ConfigTable root = WEIR_TRY(ConfigTable::parse(WEIR_TRY(read_input(file_name)), file_name));
  for (const ConfigTable& entry : WEIR_TRY(root.tables("table"))) {
    if (same_name(WEIR_TRY(entry.peek(placement_settings()[0])).text("name"), name))
      return read_table_settings(entry, std::filesystem::path(file_name).parent_path());
  }
  return error(Code::kNotFound, "{} has no table {}", file_name, quote(name));
}

std::string table_reference() {
  std::string page =
      reference_section("[[table]]", joined({placement_settings(), table::table_settings()}));
  for (const table::Format& format : table::formats())
    page += reference_variant(format.name, format.help, format.settings, "format");
  page += reference_section("[[table.column]]", table::column_settings());
  page += reference_section("[table.subscription]", {type_setting(table::subscription_kinds())});
  page += "\nWithout one, messages come only by POST.\n";
  for (const table::SubscriptionKind& kind : table::subscription_kinds())
    page += reference_variant(kind.name, kind.help, kind.settings);
  return page;
}

}  // namespace weir::hub
