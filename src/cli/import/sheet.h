#pragma once

#include <functional>

#include "base/csv.h"

namespace weir::cli {

// One event as a sheet gives it: the cells under its stream's columns.
struct SheetEvent {
  std::string_view stream;
  std::size_t row = 0;
  std::vector<std::pair<std::string_view, std::string_view>> cells;  // By column name.
};

// A CSV file of history. It has a Stream column, or is all of one given stream, or has a time
// column and then a column for each stream.
class Sheet {
 public:
  static constexpr std::string_view kTime = "Timestamp";
  static constexpr std::string_view kValue = "Value";

  // `stream` may be empty. `properties` are those of its type, if that is known.
  Sheet(std::string_view text, std::string stream, std::vector<std::string_view> properties,
        std::vector<std::string> ignored_columns)
      : text_(text),
        stream_(std::move(stream)),
        properties_(std::move(properties)),
        ignored_columns_(std::move(ignored_columns)) {}

  // May be repeated. A failure of `visit` gets the row's number.
  Status for_each_event(
      const std::function<Status(const SheetEvent&, const CsvReader&)>& visit) const;

  std::size_t bytes() const { return text_.size(); }

  // Whether a column's name is one of those that people give to the time.
  static bool is_time_column(std::string_view name);

 private:
  std::string_view text_;
  std::string stream_;
  std::vector<std::string_view> properties_;
  std::vector<std::string> ignored_columns_;
};

}  // namespace weir::cli
