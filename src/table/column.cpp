#include "table/column.h"

#include "base/numbers.h"
#include "base/text.h"
#include "model/id.h"
#include "push/payload/formats.h"

namespace weir::table {
namespace {

constexpr std::string_view kTopicPath = "$topic";

Result<int> read_topic_level(std::string_view rest) {
  if (rest.empty()) return ColumnSpec::kWholeTopic;
  if (rest.starts_with('[') && rest.ends_with(']')) {
    if (const auto level = parse_integer<std::uint16_t>(rest.substr(1, rest.size() - 2)))
      return *level;
  }
  return invalid("write $topic, or $topic[0] for its first level");
}

}  // namespace

const SettingList& column_settings() {
  static const SettingList settings{
      {.name = "name", .help = "Unique in its table.", .required = true},
      {.name = "path",
       .help = "A JsonPath, an XPath, a column's index or heading, or a FIX tag; or `$topic`, or "
               "`$topic[N]` for one level. The default is the name."},
      {.name = "type",
       .preset = "text",
       .help = "A number keeps every digit of an integer.",
       .choices = {kColumnTypeNames.begin(), kColumnTypeNames.end()}},
      {.name = "time_format",
       .help = "Such as `yyyy-MM-dd HH:mm:ss.ffffff`, `POSIX` or `POSIXMILLIS`. The default is "
               "ISO 8601, or FIX's own."},
      {.name = "time_zone", .preset = "UTC", .help = "For times that have no offset."},
      {"enabled", Setting::Kind::kBoolean, "true", "`false` leaves the column out of the table."},
      {.name = "filter",
       .help = "A parameter. Readers get only the rows in which the column has one of its values."},
  };
  return settings;
}

Result<ColumnSpec> read_column(const Settings& column, std::string_view usual_time_format) {
  ColumnSpec spec{.name = column.text("name")};
  if (const Status valid = check_id(spec.name); !valid.ok())
    return column.blame("name", valid.message());
  spec.type = static_cast<ColumnType>(std::ranges::find(kColumnTypeNames, column.text("type")) -
                                      kColumnTypeNames.begin());
  const auto text_or = [&](std::string_view key, std::string_view otherwise) {
    const std::string_view given = column.has(key) ? trim(column.text(key)) : "";
    return given.empty() ? otherwise : given;
  };
  spec.path = text_or("path", spec.name);
  if (spec.path.starts_with(kTopicPath)) {
    spec.topic_level =
        WEIR_TRY(column.check("path", read_topic_level(spec.path.substr(kTopicPath.size()))));
  }
  if (spec.type == ColumnType::kTime) {
    const date::time_zone* zone = WEIR_TRY(
        column.check("time_zone", push::find_time_zone(std::string(text_or("time_zone", "UTC")))));
    spec.time_format = WEIR_TRY(column.check(
        "time_format", TimeFormat::make(text_or("time_format", usual_time_format), zone)));
  }
  spec.filter = text_or("filter", "");
  if (spec.filter.starts_with('{') && spec.filter.ends_with('}'))
    spec.filter = spec.filter.substr(1, spec.filter.size() - 2);
  return spec;
}

}  // namespace weir::table
