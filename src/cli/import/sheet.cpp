#include "cli/import/sheet.h"

#include "base/text.h"

namespace weir::cli {
namespace {

constexpr std::array<std::string_view, 5> kStreamNames{"Stream", "StreamId", "Stream Id", "Tag",
                                                       "TagName"};
constexpr std::array<std::string_view, 5> kTimeNames{Sheet::kTime, "Time", "DateTime", "Date Time",
                                                     "Date"};

std::optional<std::size_t> first_column_of(const CsvReader& csv,
                                           std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto column = csv.column(name)) return column;
  }
  return std::nullopt;
}

}  // namespace

bool Sheet::is_time_column(std::string_view name) {
  return std::ranges::any_of(kTimeNames, [&](auto known) { return same_word(known, name); });
}

Status Sheet::for_each_event(
    const std::function<Status(const SheetEvent&, const CsvReader&)>& visit) const {
  std::vector<std::string_view> known = properties_;
  known.insert(known.end(), kStreamNames.begin(), kStreamNames.end());
  known.insert(known.end(), kTimeNames.begin(), kTimeNames.end());
  known.push_back(kValue);
  CsvReader csv = WEIR_TRY(CsvReader::open(text_, known));
  const std::vector<std::string>& header = csv.header();
  const auto stream_column =
      stream_.empty() ? first_column_of(csv, kStreamNames) : csv.column(kStreamNames[0]);
  const auto time_column = first_column_of(csv, kTimeNames);
  const bool is_wide = !stream_column && stream_.empty();
  if (stream_column && !stream_.empty())
    return invalid("the file has a Stream column, so leave out --stream");
  if (is_wide && (!time_column || csv.column(kValue)))
    return invalid("the file has no Stream column; name the stream with --stream");
  if (is_wide && std::ranges::count_if(header, is_time_column) > 1)
    return invalid("the file has two time columns; join them into one");

  std::vector<bool> is_ignored(header.size());
  for (const std::string& name : ignored_columns_) {
    if (!csv.column(name)) return invalid("there is no column {} to ignore", quote(name));
    is_ignored[*csv.column(name)] = true;
  }

  SheetEvent event;
  const auto visit_row = [&](const std::vector<std::string>& cells) -> Status {
    event.cells.clear();
    for (std::size_t column = 0; column < header.size(); ++column) {
      if (is_ignored[column]) continue;
      if (header[column].empty()) {
        if (!cells[column].empty())
          return invalid("column {} has no name in the header", column + 1);
      } else if (!is_wide) {
        if (column != stream_column) event.cells.emplace_back(header[column], cells[column]);
      } else if (column != time_column && !cells[column].empty()) {
        event.stream = header[column];
        event.cells = {{kTime, cells[*time_column]}, {kValue, cells[column]}};
        WEIR_TRY(visit(event, csv).with_context(header[column]));
      }
    }
    if (is_wide) return {};
    event.stream = stream_column ? trim(cells[*stream_column]) : stream_;
    return visit(event, csv);
  };
  while (WEIR_TRY(csv.next())) {
    event.row = csv.row();
    const Status status = visit_row(csv.cells());
    if (!status.ok()) return status.with_context(fmt::format("row {}", csv.row()));
  }
  return {};
}

}  // namespace weir::cli
