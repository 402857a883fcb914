#include "api/line_protocol/scanner.h"

#include <algorithm>
#include <array>

#include "base/numbers.h"
#include "base/short_text.h"
#include "base/text.h"

namespace weir::api::line_protocol {
namespace {

// Classes of characters, as bits.
constexpr std::uint8_t kSeparator = 1;  // A comma, a space or the end of the line.
constexpr std::uint8_t kEquals = 2;
constexpr std::uint8_t kSpecial = 4;  // An escape, or something that a stream id must encode.
constexpr std::uint8_t kDot = 8;      // Special in a field's name only.

constexpr std::array<std::uint8_t, 256> kClasses = [] {
  std::array<std::uint8_t, 256> classes{};
  for (std::size_t control = 0; control < ' '; ++control) classes[control] = kSpecial;
  classes['\\'] = classes['%'] = classes['/'] = kSpecial;
  classes[','] = classes[' '] = classes['\n'] = kSeparator;
  classes['='] = kEquals;
  classes['.'] = kDot;
  return classes;
}();

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

// The first bytes mostly decide, which spares a call.
bool is_before(std::string_view a, std::string_view b) {
  return a[0] != b[0] ? std::char_traits<char>::lt(a[0], b[0]) : a < b;
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (text == "t" || text == "T" || text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "f" || text == "F" || text == "false" || text == "False" || text == "FALSE")
    return false;
  return std::nullopt;
}

template <typename Value>
bool set_value(FieldValue& field, TypeCode type, const std::optional<Value>& value) {
  if (!value) return false;
  field.type = type;
  field.word = static_cast<std::int64_t>(*value);
  return true;
}

bool parse_integer_or_boolean(std::string_view text, FieldValue& field) {
  if (text.empty()) return false;
  const std::string_view digits = text.substr(0, text.size() - 1);
  if (text.back() == 'i')
    return set_value(field, TypeCode::kInt64, parse_integer<std::int64_t>(digits));
  if (text.back() == 'u')
    return set_value(field, TypeCode::kUInt64, parse_integer<std::uint64_t>(digits));
  return set_value(field, TypeCode::kBoolean, parse_boolean(text));
}

}  // namespace

inline void Scanner::skip_blanks() {
  while (is_blank(peek())) ++next_;
}

inline std::string_view Scanner::take_until(std::uint8_t stops, std::uint8_t specials,
                                            Point& point) {
  const auto class_of = [](char c) { return kClasses[static_cast<std::uint8_t>(c)]; };
  const char* start = next_;
  const char* at = next_;
  for (;; ++at) {
    while (at != end_ && (class_of(*at) & (stops | specials)) == 0) ++at;
    if (at == end_ || (class_of(*at) & stops) != 0) break;
    point.is_plain = false;
    if (*at == '\\' && at + 1 != end_ && at[1] != '\n') ++at;
  }
  next_ = at;
  return {start, at};
}

bool Scanner::find_point() {
  for (;;) {
    skip_blanks();
    if (peek() == '#') next_ = std::find(next_, end_, '\n');
    if (next_ == end_) return false;
    if (*next_ != '\n') break;
    ++next_;
  }
  line_ = next_;
  return true;
}

Status Scanner::read_point(Point& point) {
  point.is_plain = true;
  point.fields.clear();
  point.timestamp.reset();
  WEIR_TRY(read_series(point));
  skip_blanks();
  if (peek() == '\n') return invalid("there is no field; a line is like: plant,tag=a value=1.5");

  for (;; ++next_) {
    FieldValue& field = point.fields.emplace_back();
    field.name = take_until(kSeparator | kEquals, kSpecial | kDot, point);
    if (field.name.empty() || peek() != '=') {
      return invalid(
          "the field {} is not NAME=VALUE; a space or comma in a name needs a backslash "
          "before it, and decimals need a point",
          quote(field.name));
    }
    ++next_;
    WEIR_TRY(peek() == '"' ? read_string(field) : read_value(field));
    if (peek() != ',') break;
  }

  skip_blanks();
  return peek() == '\n' ? Status() : read_timestamp(point);
}

Status Scanner::read_timestamp(Point& point) {
  const std::string_view rest(next_, end_);
  if (!timestamp_text_.ends_with('\n') ||
      !equals_short(rest.substr(0, timestamp_text_.size()), timestamp_text_)) {
    timestamp_text_ = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    const auto timestamp = parse_integer<std::int64_t>(trim(timestamp_text_));
    if (!timestamp) {
      return invalid("the timestamp {} is not a 64-bit whole number", quote(trim(timestamp_text_)));
    }
    timestamp_ = *timestamp;
  }
  next_ += timestamp_text_.size();
  point.timestamp = timestamp_;
  return {};
}

Status Scanner::read_series(Point& point) {
  if (take_until(kSeparator, kSpecial, point).empty())
    return invalid("the measurement has no name");
  tags_.clear();
  bool is_sorted = true;
  while (peek() == ',') {
    ++next_;
    const std::string_view key = take_until(kSeparator | kEquals, kSpecial, point);
    const bool has_equals = peek() == '=';
    if (has_equals) ++next_;
    const std::string_view value = take_until(kSeparator | kEquals, kSpecial, point);
    if (key.empty() || !has_equals || value.empty() || peek() == '=') {
      return invalid(
          "the tag {} is not KEY=VALUE; a space, comma or = in either needs a backslash "
          "before it",
          quote(key));
    }
    is_sorted &= tags_.empty() || is_before(tags_.back().first, key);
    tags_.emplace_back(key, value);
  }
  point.series = {line_, next_};
  return is_sorted ? Status() : sort_tags(point);
}

Status Scanner::sort_tags(Point& point) {
  sorted_series_.assign(line_, tags_.front().first.data() - 1);
  std::ranges::sort(tags_);
  std::string_view previous;
  for (const auto& [key, value] : tags_) {
    if (key == std::exchange(previous, key)) return invalid("the tag {} appears twice", quote(key));
    sorted_series_ += ',';
    sorted_series_.append(key.begin(), value.end());
  }
  point.series = sorted_series_;
  return {};
}

Status Scanner::read_value(FieldValue& field) {
  const auto ends_value = [](unsigned char c) { return c <= ' ' || c == ','; };
  const char* start = next_;
  // Most values are floats, whose parser finds their end by itself.
  double number = 0;
  const auto [stop, failure] = fast_float::from_chars(start, end_, number);
  next_ = stop;
  if (failure == std::errc() && std::isfinite(number) && ends_value(peek())) {
    field.word = word_of(number);
    return {};
  }
  next_ = std::find_if(next_, end_, ends_value);
  const std::string_view text(start, next_);
  if (parse_integer_or_boolean(text, field)) return {};
  return invalid(
      R"(the field {} has the value {}, which is out of range or not like 1.5, 1i, 1u, true or "text")",
      quote(field.name), quote(text));
}

Status Scanner::read_string(FieldValue& field) {
  const char* start = ++next_;
  for (; next_ != end_ && *next_ != '"'; ++next_) {
    if (*next_ == '\\' && next_ + 1 != end_) ++next_;
  }
  if (next_ == end_) return invalid("the field {} has no closing quote", quote(field.name));
  field.type = TypeCode::kString;
  field.text = {start, next_++};
  if (is_blank(peek()) || peek() == ',' || peek() == '\n') return {};
  return invalid(
      "the field {} has more after its closing quote; a quote inside text needs a "
      "backslash before it",
      quote(field.name));
}

void append_unescaped(std::string_view text, std::string_view escapable, std::string& out) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 1 < text.size() && escapable.find(text[at + 1]) != escapable.npos)
      ++at;
    out += text[at];
  }
}

}  // namespace weir::api::line_protocol
