#pragma once

#include "table/format/format.h"
#include "table/subscription/subscription.h"

namespace weir::table {

inline constexpr std::string_view kUpdateTimeColumn = "_LastUpdateTime";
inline constexpr std::string_view kUpdateAgeColumn = "_LastUpdateAge";

// Without those of its format, and without its name and namespace.
const SettingList& table_settings();

// What was given for a table, with each key checked on its own.
struct TableSettings {
  Settings table;
  std::vector<Settings> columns;
  std::optional<Settings> subscription;
  // What relative paths start from.
  std::string folder;
};

// A table that has been checked in full, without touching its broker.
struct TablePlan {
  std::string name;
  Settings settings;
  const Format* format = nullptr;
  char decimal_mark = '.';
  std::optional<SubscriptionPlan> subscription;

  // Those that are enabled, and then the one that `arrival` names. The members below are indexes
  // into these.
  std::vector<ColumnSpec> columns;
  std::vector<std::size_t> ids;
  std::optional<std::size_t> time_id;
  // Holds each message's time of arrival: the automatic Time Id, or the last update time.
  std::optional<std::size_t> arrival;
  // The message's own time for a row, as the Time Id or for the streams.
  std::optional<std::size_t> own_time;

  Ticks barring{};
  Ticks window{};
  Ticks max_ahead{};
  Ticks realtime_limit{};
  std::size_t max_rows = 0;
  bool evicts = false;
  TextMap parameters;
  std::optional<std::string> stream_prefix;

  bool has_age() const { return arrival && !time_id; }
  std::optional<std::size_t> find_column(std::string_view column_name) const;
};

// All but the columns and keys: enough to receive messages and work those out.
Result<TablePlan> plan_intake(const TableSettings& given);
Result<TablePlan> plan_table(const TableSettings& given);

}  // namespace weir::table
