#pragma once

#include "model/filter.h"
#include "table/row_set.h"
#include "table/row_type.h"

namespace weir::table {

// A parameter's values in the stored form of the column that it filters, sorted.
using ParameterValues = std::vector<std::pair<std::int64_t, std::string>>;
Result<ParameterValues> read_parameter(const ColumnSpec& column, std::string_view values);

// Which rows a reader wants. For one thread at a time.
class RowFilter {
 public:
  // `parameters` override the plan's. `expression` may be empty. `row_type` outlives it.
  static Result<RowFilter> make(const TablePlan& plan, const RowType& row_type,
                                const TextMap& parameters, std::string_view expression);

  // Takes out the rows that do not pass. Among changes, they then count as removed.
  Status apply(RowChanges& changes) const;

 private:
  explicit RowFilter(const RowType& row_type) : row_type_(&row_type) {}

  const RowType* row_type_;
  std::vector<std::pair<std::size_t, ParameterValues>> wanted_;
  std::optional<EventFilter> expression_;
};

}  // namespace weir::table
