#include "table/records.h"

#include "base/limits.h"
#include "base/text.h"
#include "model/batch.h"
#include "table/number_text.h"

namespace weir::table {
namespace {

using CellState = Records::Cell::State;

Status not_a_number(const ColumnSpec& column, std::string_view text, char decimal_mark) {
  const char other_mark = decimal_mark == '.' ? ',' : '.';
  if (text.find(other_mark) == text.npos)
    return invalid("column {}: {} is not a number", quote(column.name), quote(text));
  return invalid("column {}: {} is not clearly a number while decimal_separator is '{}'",
                 quote(column.name), quote(text), decimal_mark);
}

}  // namespace

void Records::truncate(std::size_t size) {
  size_ = size;
  cells_.resize(size * columns_.size());
  if (size == 0) text_.clear();
}

Status Records::add_record() {
  if (bytes() > limits::kBatchBytes) return check_batch_size(bytes());
  cells_.resize(++size_ * columns_.size());
  return {};
}

void Records::keep(Cell& cell, std::string_view text) {
  cell = {static_cast<std::int64_t>(text_.size()), static_cast<std::uint32_t>(text.size()),
          CellState::kSet};
  text_.append(text);
}

Status Records::convert(Cell& cell, const ColumnSpec& column, std::string_view text,
                        char decimal_mark) {
  if (column.type == ColumnType::kText) {
    keep(cell, text);
    return {};
  }
  text = trim(text);
  if (text.empty()) {
    cell = {.state = CellState::kNull};
  } else if (column.type == ColumnType::kTime) {
    const auto moment = column.time_format.read(text);
    if (!moment) {
      const std::string_view pattern = column.time_format.pattern();
      return invalid("column {}: {} is not a time of the form {}", quote(column.name), quote(text),
                     pattern.empty() ? "2027-01-15T08:00:00Z; set time_format" : pattern);
    }
    const auto repeat = static_cast<std::uint32_t>(moment->repeats_after.count());
    cell = {ticks_of(moment->time), repeat,
            moment->was_skipped ? CellState::kSkippedTime
            : repeat > 0        ? CellState::kDoubledTime
                                : CellState::kSet};
  } else if (const auto number = stored_number(text, decimal_mark, scratch_)) {
    keep(cell, *number);
  } else {
    if (!same_word(text, "NaN")) return not_a_number(column, text, decimal_mark);
    cell = {.state = CellState::kNull};
  }
  return {};
}

Status Records::put_number(std::size_t column, std::string_view literal) {
  return convert(at(size_ - 1, column), columns_[column], literal, '.');
}

Status Records::put_boolean(std::size_t column, bool value) {
  if (columns_[column].type == ColumnType::kNumber) return put_number(column, value ? "1" : "0");
  return put_text(column, value ? "true" : "false");
}

void Records::put_stored(std::size_t record, std::size_t column,
                         const std::optional<ScalarView>& value) {
  Cell& cell = at(record, column);
  if (value && columns_[column].type != ColumnType::kTime) return keep(cell, value->text);
  cell = {value ? value->word : 0, 0, value ? CellState::kSet : CellState::kNull};
}

}  // namespace weir::table
