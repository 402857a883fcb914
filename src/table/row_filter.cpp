#include "table/row_filter.h"

#include "base/text.h"

namespace weir::table {

Result<ParameterValues> read_parameter(const ColumnSpec& column, std::string_view values) {
  // A reader spells values as the API does, not as the messages do.
  const ColumnSpec plain{column.name, column.type};
  Records records({&plain, 1}, '.');
  WEIR_TRY(records.add_record());
  ParameterValues parsed;
  for (const std::string_view text : split(values, kListSeparator)) {
    if (text.empty()) continue;
    WEIR_TRY(records.put_text(0, text));
    if (const auto value = records.value(0, 0)) parsed.emplace_back(value->word, value->text);
  }
  std::ranges::sort(parsed);
  return parsed;
}

Result<RowFilter> RowFilter::make(const TablePlan& plan, const RowType& row_type,
                                  const TextMap& parameters, std::string_view expression) {
  RowFilter filter(row_type);
  TextMap values = plan.parameters;
  for (const auto& [name, value] : parameters) {
    if (!values.contains(name)) return invalid("the table has no parameter {}", quote(name));
    values[name] = value;
  }
  for (std::size_t i = 0; i < plan.columns.size(); ++i) {
    const ColumnSpec& column = plan.columns[i];
    if (column.filter.empty()) continue;
    ParameterValues wanted = WEIR_TRY(
        read_parameter(column, values.at(column.filter)).with_context("param." + column.filter));
    if (!wanted.empty()) filter.wanted_.emplace_back(i, std::move(wanted));
  }
  if (!expression.empty()) {
    filter.expression_ =
        WEIR_TRY(EventFilter::parse(expression, row_type.layout).with_context("filter"));
  }
  return filter;
}

Status RowFilter::apply(RowChanges& changes) const {
  if (wanted_.empty() && !expression_) return {};
  Scalar room;
  std::vector<std::uint32_t> picked;
  std::size_t kept = 0;
  for (const RowRef& row : changes.rows) {
    bool passes = std::ranges::all_of(wanted_, [&](const auto& wanted) {
      const auto value = row_type_->value(*row.rows, row.row, wanted.first, room);
      return value && std::ranges::binary_search(
                          wanted.second, KeyView{value->word, value->text}, {},
                          [](const auto& each) { return KeyView{each.first, each.second}; });
    });
    if (passes && expression_) {
      WEIR_TRY(expression_->select(*row.rows, row.row, row.row + 1, picked));
      passes = !picked.empty();
    }
    if (passes) {
      changes.rows[kept++] = row;
    } else if (!changes.is_whole) {
      changes.removed.push_back(row.serial);
    }
  }
  changes.rows.resize(kept);
  return {};
}

}  // namespace weir::table
