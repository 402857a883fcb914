#pragma once

#include <span>
#include <vector>

#include "base/buffer.h"
#include "model/scalar.h"
#include "table/column.h"

namespace weir::table {

// What messages said, before it is merged into a table: for each record, a cell for each column.
// After a failure, `truncate` to a size from before it.
class Records {
 public:
  struct Cell {
    enum class State : std::uint8_t { kAbsent, kNull, kSet, kSkippedTime, kDoubledTime };

    // A time's ticks, or where text starts.
    std::int64_t word = 0;
    // Of text; for a doubled time, the seconds until it comes again.
    std::uint32_t size = 0;
    State state = State::kAbsent;

    bool has_value() const { return state >= State::kSet; }
  };

  // `columns` outlive it. `decimal_mark` is for numbers that come as text.
  Records(std::span<const ColumnSpec> columns, char decimal_mark)
      : columns_(columns), decimal_mark_(decimal_mark) {}

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return cells_.size() * sizeof(Cell) + text_.size(); }
  void truncate(std::size_t size);

  // Its cells are absent. kTooLarge past the limit on one write.
  Status add_record();

  // These set a cell of the last record, converting to the column's type.
  Status put_text(std::size_t column, std::string_view text) {
    return put_text(size_ - 1, column, text);
  }
  // A number of the message's own syntax, which always has a decimal point.
  Status put_number(std::size_t column, std::string_view literal);
  Status put_boolean(std::size_t column, bool value);
  void put_null(std::size_t column) { at(size_ - 1, column) = {.state = Cell::State::kNull}; }

  Status put_text(std::size_t record, std::size_t column, std::string_view text) {
    return convert(at(record, column), columns_[column], text, decimal_mark_);
  }
  // A value in its stored form, or null.
  void put_stored(std::size_t record, std::size_t column, const std::optional<ScalarView>& value);

  Cell& at(std::size_t record, std::size_t column) {
    return cells_[record * columns_.size() + column];
  }
  const Cell& at(std::size_t record, std::size_t column) const {
    return cells_[record * columns_.size() + column];
  }
  // In its stored form. Valid until the next change.
  std::optional<ScalarView> value(std::size_t record, std::size_t column) const {
    const Cell& cell = at(record, column);
    if (!cell.has_value()) return std::nullopt;
    if (columns_[column].type == ColumnType::kTime) return ScalarView{cell.word};
    return ScalarView{.text = text_of(cell)};
  }
  std::string_view text_of(const Cell& cell) const {
    return {text_.view().data() + cell.word, cell.size};
  }

 private:
  Status convert(Cell& cell, const ColumnSpec& column, std::string_view text, char decimal_mark);
  void keep(Cell& cell, std::string_view text);

  std::span<const ColumnSpec> columns_;
  char decimal_mark_;
  std::size_t size_ = 0;
  std::vector<Cell> cells_;
  Buffer text_;
  std::string scratch_;
};

}  // namespace weir::table
