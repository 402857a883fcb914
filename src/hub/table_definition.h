#pragma once

#include "table/table_plan.h"

namespace weir::hub {

// What was given for a table, wherever that was, in the form of Settings::cells.
struct TableDefinition {
  Cells settings;
  std::vector<Cells> columns;
  Cells subscription;  // Empty without one.

  static TableDefinition of(const table::TableSettings& given);
  // The keys that go with this format, and with this type of subscription.
  static Result<SettingList> table_keys(std::string_view format);
  static Result<SettingList> subscription_keys(std::string_view type);
  Result<SettingList> table_keys() const;
  Result<SettingList> subscription_keys() const;

  const std::string& name() const { return settings.at("name"); }
  // Checks each key on its own. Paths are relative to `folder`.
  Result<table::TableSettings> read(const std::string& folder) const;

  // The stored form, secrets included.
  std::string to_json() const;
  static Result<TableDefinition> from_json(std::string_view text);

  bool operator==(const TableDefinition&) const = default;
};

// Checks one of a list of columns. `index` is from 0.
Result<Settings> read_column_cells(const Cells& cells, std::size_t index);

}  // namespace weir::hub
