#include "table/grid.h"

#include <numeric>

#include "base/text.h"
#include "model/field_values.h"

namespace weir::table {
namespace {

// One column's values in the form in which they compare.
class SortColumn {
 public:
  SortColumn(const Grid& grid, std::size_t column, bool is_descending)
      : direction_(is_descending ? -1 : 1), numbers_(grid.size, kNullNumber) {
    const ColumnType type = grid.headings[column].type;
    Scalar room;
    for (std::size_t row = 0; row < grid.size; ++row) {
      const auto value = grid.cell(row, column, room);
      if (value)
        numbers_[row] = type == ColumnType::kNumber ? number_of_decimal(value->text) : value->word;
      if (type != ColumnType::kText) continue;
      texts_.add_default();
      if (value) texts_.set_last_text(value->text);
    }
  }

  int compare(std::size_t a, std::size_t b) const {
    const Number x = numbers_[a], y = numbers_[b];
    if (std::isnan(x) || std::isnan(y)) return int{std::isnan(x)} - int{std::isnan(y)};
    if (x != y) return x < y ? -direction_ : direction_;
    return texts_.words.empty()
               ? 0
               : direction_ * std::clamp(texts_.text(a).compare(texts_.text(b)), -1, 1);
  }

 private:
  int direction_;
  std::vector<Number> numbers_;
  Column texts_{ColumnKind::kText};
};

Result<SortColumn> read_sort_item(const Grid& grid, std::string_view item) {
  const std::size_t space = item.rfind(' ');
  const std::string_view last_word = space == item.npos ? "" : item.substr(space + 1);
  const bool has_direction =
      (same_word(last_word, "asc") || same_word(last_word, "desc")) && !grid.find(item).ok();
  const std::string_view name = has_direction ? trim(item.substr(0, space)) : item;
  return SortColumn(grid, WEIR_TRY(grid.find(name).with_context("sort")),
                    has_direction && same_word(last_word, "desc"));
}

}  // namespace

Result<std::size_t> Grid::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      headings, [&](const Heading& heading) { return same_name(heading.name, name); });
  if (found == headings.end()) return invalid("there is no column {}", quote(name));
  return found - headings.begin();
}

std::vector<Heading> headings_of(const TablePlan& plan) {
  std::vector<Heading> headings;
  headings.reserve(plan.columns.size() + 1);
  for (const ColumnSpec& column : plan.columns) headings.push_back({column.name, column.type});
  if (plan.has_age()) headings.push_back({std::string(kUpdateAgeColumn), ColumnType::kNumber});
  return headings;
}

Grid grid_of(const TablePlan& plan, const RowType& row_type, std::span<const RowRef> rows,
             Time now) {
  const auto cell = [&plan, &row_type, rows, now](std::size_t row, std::size_t column,
                                                  Scalar& room) -> std::optional<ScalarView> {
    const RowRef& at = rows[row];
    if (column < plan.columns.size()) return row_type.value(*at.rows, at.row, column, room);
    const auto updated = row_type.value(*at.rows, at.row, *plan.arrival, room);
    if (!updated) return std::nullopt;
    const auto age = std::chrono::floor<std::chrono::milliseconds>(
        std::max(now - time_at(updated->word), Ticks()));
    room = {.text = fmt::format("{}.{:03}", age.count() / 1000, age.count() % 1000)};
    return room;
  };
  return {headings_of(plan), rows.size(), cell,
          [rows](std::size_t a, std::size_t b) { return rows[a].key() < rows[b].key(); }};
}

Grid grid_of(const TablePlan& plan, const Records& records) {
  Grid grid{headings_of(plan), records.size(),
            [&records](std::size_t row, std::size_t column, Scalar& /*room*/) {
              return records.value(row, column);
            }};
  grid.headings.resize(plan.columns.size());
  return grid;
}

std::vector<std::string> split_names(std::string_view list) {
  std::vector<std::string> names(1);
  char before = 0;
  for (bool is_quoted = false; const char c : list) {
    const bool follows_quote = std::exchange(before, c) == '"';
    if (c == '"') {
      if (follows_quote && !is_quoted) names.back() += c;  // Two stand for one.
      is_quoted = !is_quoted;
    } else if (c == ',' && !is_quoted) {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  for (std::string& name : names) name = std::string(trim(name));
  std::erase(names, "");
  return names;
}

Result<std::vector<std::uint32_t>> sorted_rows(const Grid& grid, std::string_view sort,
                                               std::size_t skip, std::size_t count) {
  constexpr std::size_t kMostSortColumns = 8;
  std::vector<SortColumn> columns;
  for (const std::string& item : split_names(sort)) {
    if (columns.size() == kMostSortColumns)
      return invalid("sort: at most {} columns", kMostSortColumns);
    columns.push_back(WEIR_TRY(read_sort_item(grid, item)));
  }
  const auto less = [&](std::uint32_t a, std::uint32_t b) {
    for (const SortColumn& column : columns) {
      if (const int order = column.compare(a, b); order != 0) return order < 0;
    }
    return grid.comes_before ? grid.comes_before(a, b) : a < b;
  };
  std::vector<std::uint32_t> order(grid.size);
  std::iota(order.begin(), order.end(), 0);
  const auto split_at = [&](std::size_t place) {
    const auto at = order.begin() + static_cast<std::ptrdiff_t>(std::min(place, order.size()));
    if (place > 0) std::ranges::nth_element(order, at, less);
    return at;
  };
  const auto last = split_at(skip + count);
  order.erase(last, order.end());
  const auto first = split_at(skip);
  order.erase(order.begin(), first);
  std::ranges::sort(order, less);
  return order;
}

}  // namespace weir::table
