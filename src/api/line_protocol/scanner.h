#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/scalar.h"

namespace weir::api::line_protocol {

struct FieldValue {
  std::string_view name;  // As written, with its escapes.
  // Double, Int64, UInt64, Boolean or String.
  TypeCode type = TypeCode::kDouble;
  std::int64_t word = 0;
  std::string_view text;  // Between the quotes, with its escapes.
};

// One line, pointing into the text or into the scanner.
struct Point {
  std::string_view series;  // The measurement and its tags, sorted, with their escapes.
  std::vector<FieldValue> fields;
  std::optional<std::int64_t> timestamp;
  // No name holds a character that needs more than copying to become part of a stream id.
  bool is_plain = true;
};

// Splits InfluxDB line protocol into points. It skips blank lines and comments, and takes CRLF.
class Scanner {
 public:
  explicit Scanner(std::string_view text)
      : begin_(text.data()), next_(text.data()), end_(text.data() + text.size()) {}

  // Moves to the next point, and returns false at the end.
  bool find_point();
  Status read_point(Point& point);

  // Where the current point starts.
  std::size_t offset() const { return static_cast<std::size_t>(line_ - begin_); }

 private:
  char peek() const { return next_ == end_ ? '\n' : *next_; }
  void skip_blanks();
  // Up to the first unescaped character of the classes in `stops`. One of `specials` makes the
  // point no longer plain.
  std::string_view take_until(std::uint8_t stops, std::uint8_t specials, Point& point);

  Status read_series(Point& point);
  Status sort_tags(Point& point);
  Status read_value(FieldValue& field);
  Status read_string(FieldValue& field);
  Status read_timestamp(Point& point);

  const char* begin_;
  const char* line_ = nullptr;
  const char* next_;
  const char* end_;
  std::vector<std::pair<std::string_view, std::string_view>> tags_;
  std::string sorted_series_;
  // The latest timestamp, as written up to its newline. The lines of one scan repeat it.
  std::string_view timestamp_text_;
  std::int64_t timestamp_ = 0;
};

// Removes the backslash before each character in `escapable`.
void append_unescaped(std::string_view text, std::string_view escapable, std::string& out);

}  // namespace weir::api::line_protocol
