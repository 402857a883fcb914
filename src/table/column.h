#pragma once

#include <array>

#include "base/settings.h"
#include "table/time_format.h"

namespace weir::table {

inline constexpr std::size_t kMostColumns = 1000;

enum class ColumnType : std::uint8_t { kText, kNumber, kTime };
inline constexpr std::array<std::string_view, 3> kColumnTypeNames{"text", "number", "time"};

constexpr std::string_view name_of(ColumnType type) {
  return kColumnTypeNames.at(static_cast<std::size_t>(type));
}

struct ColumnSpec {
  static constexpr int kWholeTopic = -1;

  std::string name;
  ColumnType type = ColumnType::kText;
  std::string path;
  // Set if the value comes from the message's topic rather than from its body.
  std::optional<int> topic_level;
  TimeFormat time_format;
  // The parameter that filters on it, or empty.
  std::string filter;
};

const SettingList& column_settings();

// `usual_time_format` is for a column that names none.
Result<ColumnSpec> read_column(const Settings& column, std::string_view usual_time_format = "");

}  // namespace weir::table
