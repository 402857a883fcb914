#pragma once

#include <functional>

#include "table/row_set.h"
#include "table/row_type.h"

namespace weir::table {

struct Heading {
  std::string name;
  ColumnType type;
};

// What a reader is shown: a table's rows, their groups, or a preview's records.
struct Grid {
  std::vector<Heading> headings;
  std::size_t size = 0;
  // In its stored form, or nothing for null. It may point into `room`.
  std::function<std::optional<ScalarView>(std::size_t row, std::size_t column, Scalar& room)> cell;
  // Decides where the sort does not. Without it, rows stay in their order.
  std::function<bool(std::size_t, std::size_t)> comes_before;

  Result<std::size_t> find(std::string_view name) const;
};

// The plan's columns, and then the age if it has one.
std::vector<Heading> headings_of(const TablePlan& plan);

// These keep references to their arguments.
Grid grid_of(const TablePlan& plan, const RowType& row_type, std::span<const RowRef> rows,
             Time now);
Grid grid_of(const TablePlan& plan, const Records& records);

// A page of the rows in the order of `sort`, which is as in "bid desc,symbol". Nulls come last.
Result<std::vector<std::uint32_t>> sorted_rows(const Grid& grid, std::string_view sort,
                                               std::size_t skip, std::size_t count);

// A row for each combination of the values in `group`, with the number of its rows and the
// `aggregates`, which are as in "sum(bid),max(at)".
Result<Grid> grouped(const Grid& grid, std::string_view group, std::string_view aggregates);

// The items of a list with commas. Double quotes keep a name together, and are taken off.
std::vector<std::string> split_names(std::string_view list);

// Without quotes or escapes.
void write_plain(Buffer& out, ColumnType type, ScalarView value);

// Writes a grid's rows. For one thread at a time.
class GridWriter {
 public:
  // With `quotes_integers`, a number that a double would round is a string in JSON.
  explicit GridWriter(const Grid& grid, bool quotes_integers = false);

  void write_object(Buffer& out, std::size_t row);
  // Each after a comma.
  void write_values(Buffer& out, std::size_t row);
  void write_csv_header(Buffer& out) const;
  void write_csv(Buffer& out, std::size_t row);

 private:
  void write_json(Buffer& out, std::size_t row, std::size_t column);

  const Grid& grid_;
  const bool quotes_integers_;
  std::vector<std::string> members_;
  Scalar room_;
};

}  // namespace weir::table
