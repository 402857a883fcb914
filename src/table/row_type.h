#pragma once

#include "model/layout.h"
#include "table/table_plan.h"

namespace weir::table {

// A type whose id is `prefix` and a hash of the properties, so that equal ones are shared.
TypePtr make_hashed_type(std::string_view prefix, std::vector<Property> properties);
Property make_property(std::string id, TypeCode code, std::optional<int> key_order = {});
Property make_value_property(const ColumnSpec& column);

// A field's value in its stored form, or nothing for null. It may point into `room`.
inline std::optional<ScalarView> field_value(const Layout& layout, const Field& field,
                                             const Rows& rows, std::size_t row, Scalar& room) {
  if (field.is_key()) return room = layout.key().decode(rows.key(row), field.key_part);
  return field.is_null(rows, row) ? std::nullopt : std::optional(field.get(rows, row));
}

// A table's rows as the events of its stream, keyed by the Time Id and then the ids. Column `i` of
// the plan is field `i` of the layout.
struct RowType {
  explicit RowType(const TablePlan& plan);

  std::optional<ScalarView> value(const Rows& rows, std::size_t row, std::size_t column,
                                  Scalar& room) const {
    return field_value(layout, layout.fields()[column], rows, row, room);
  }
  // These two are for a table with a Time Id.
  Time time_of(KeyView key) const { return time_at(layout.key().decode(key, 0).word); }
  // Sorts just before every row at `time`.
  Key key_before(Time time) const;

  const TypePtr type;
  const Layout layout;
};

}  // namespace weir::table
