#pragma once

#include "hub/config_table.h"
#include "hub/table_definition.h"

namespace weir::hub {

// Each may have a thread and a connection.
inline constexpr std::size_t kMostTables = 1000;

struct TableConfig {
  static Result<TableConfig> plan(const table::TableSettings& given);

  TableDefinition definition;
  store::NamespaceName space;
  table::TablePlan planned;
};

struct TablesConfig {
  std::vector<TableConfig> tables;
  // That of the file, which relative paths start from.
  std::string folder;
};

// Reads [[table]].
Result<TablesConfig> read_tables(const ConfigTable& root, const std::string& file_name);
// One table of a file, which need not have its columns yet.
Result<table::TableSettings> load_table_settings(const std::string& file_name,
                                                 std::string_view name);

// Their part of the reference page.
std::string table_reference();

}  // namespace weir::hub
