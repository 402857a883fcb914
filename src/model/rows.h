#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

// How a column is stored. The numbers are part of the file formats.
enum class ColumnKind : std::uint8_t { kInteger = 0, kFloat32 = 1, kFloat64 = 2, kText = 3 };

// The kinds of a set of columns. The first is always the key, an integer or text.
using Shape = std::vector<ColumnKind>;

// A key in the form in which it sorts: a word, or for other keys than one number or time, bytes.
// The part that is not used is zero or empty.
struct KeyView {
  std::int64_t word = 0;
  std::string_view text;
  auto operator<=>(const KeyView&) const = default;
};

struct Key {
  std::int64_t word = 0;
  std::string text;

  Key() = default;
  explicit Key(KeyView view) : word(view.word), text(view.text) {}
  operator KeyView() const { return {word, text}; }
};

// Both ends are included. The default holds every key of every kind.
struct KeyRange {
  Key first{{INT64_MIN}};
  Key last{{INT64_MAX}};
};

// One value of each row. A zero word or empty text is always the default value.
struct Column {
  ColumnKind kind = ColumnKind::kInteger;
  // Integers, or the bits of floats, or for text where each value ends in `bytes`.
  std::vector<std::int64_t> words;
  std::string bytes;

  bool is_text() const { return kind == ColumnKind::kText; }
  std::size_t text_start(std::size_t row) const { return row == 0 ? 0 : words[row - 1]; }
  std::string_view text(std::size_t row) const {
    return {bytes.data() + text_start(row), words[row] - text_start(row)};
  }
  KeyView key(std::size_t row) const {
    return is_text() ? KeyView{0, text(row)} : KeyView{words[row]};
  }

  void add_default() { words.push_back(std::ssize(bytes)); }
  void set_last_text(std::string_view text) {
    bytes.resize(text_start(words.size() - 1));
    bytes += text;
    words.back() = std::ssize(bytes);
  }
  void set_last_key(KeyView key) {
    if (is_text()) return set_last_text(key.text);
    words.back() = key.word;
  }
  void append(const Column& from, std::size_t begin, std::size_t end);
};

// Events of one shape, column by column. A Layout says what the columns mean.
class Rows {
 public:
  Rows() = default;
  explicit Rows(const Shape& shape) { reset(shape); }

  // Empties the rows and keeps their memory.
  void reset(const Shape& shape);
  void reset_like(const Rows& other);
  void clear() { truncate(0); }
  void truncate(std::size_t size);

  std::size_t size() const { return columns.empty() ? 0 : columns[0].words.size(); }
  bool empty() const { return size() == 0; }
  std::size_t bytes() const;
  Shape shape() const;
  bool has_shape(const Shape& shape) const;

  KeyView key(std::size_t row) const { return columns[0].key(row); }
  // For sorted rows: the first whose key is not below, or is above, `wanted`.
  std::size_t lower_bound(KeyView wanted) const;
  std::size_t upper_bound(KeyView wanted) const;

  // Adds a row of default values.
  void add_row() {
    for (Column& column : columns) column.add_default();
  }
  void set_last_key(KeyView key) { columns[0].set_last_key(key); }

  // `from` has the same shape.
  void append(const Rows& from, std::size_t begin, std::size_t end);
  void append(const Rows& from) { append(from, 0, from.size()); }
  void gather(const Rows& from, std::span<const std::uint32_t> picked);

  std::vector<Column> columns;
};

}  // namespace weir
