#include "model/decimal.h"

#include <cstdint>

#include "base/numbers.h"
#include "base/text.h"

namespace weir {
namespace {

constexpr std::int64_t kWholeDigits = 29;
constexpr std::int64_t kFractionDigits = 28;

// A number as a sign and exactly kWholeDigits + kFractionDigits digits.
struct FixedPoint {
  bool negative = false;
  std::string digits = std::string(kWholeDigits + kFractionDigits, '0');
};

std::optional<FixedPoint> parse_fixed_point(std::string_view text) {
  FixedPoint number{.negative = text.starts_with('-')};
  text.remove_prefix(number.negative ? 1 : 0);

  std::int64_t exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != text.npos) {
    const std::string_view digits = text.substr(mark + 1);
    const auto parsed = parse_integer<std::int16_t>(digits.substr(digits.starts_with('+') ? 1 : 0));
    if (!parsed) return std::nullopt;
    exponent = *parsed;
    text = text.substr(0, mark);
  }
  if (std::ranges::none_of(text, is_digit)) return std::nullopt;

  const std::size_t point = std::min(text.find('.'), text.size());
  std::int64_t place = kWholeDigits - static_cast<std::int64_t>(point) - exponent;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at == point) continue;
    if (!is_digit(text[at])) return std::nullopt;
    if (text[at] != '0') {
      if (place < 0 || place >= std::ssize(number.digits)) return std::nullopt;
      number.digits[place] = text[at];
    }
    ++place;
  }
  return number;
}

std::string to_text(const FixedPoint& number) {
  const std::size_t first = number.digits.find_first_not_of('0');
  if (first == std::string::npos) return "";
  const std::size_t start = std::min<std::size_t>(first, kWholeDigits - 1);
  const std::size_t end = number.digits.find_last_not_of('0') + 1;
  std::string text = number.negative ? "-" : "";
  text += number.digits.substr(start, kWholeDigits - start);
  if (end > kWholeDigits) text += "." + number.digits.substr(kWholeDigits, end - kWholeDigits);
  return text;
}

// Larger negative numbers must sort first.
void complement_if_negative(FixedPoint& number) {
  if (!number.negative) return;
  for (char& digit : number.digits) digit = static_cast<char>('9' - digit + '0');
}

}  // namespace

std::optional<std::string> canonical_decimal(std::string_view text) {
  const auto number = parse_fixed_point(text);
  return number ? std::optional(to_text(*number)) : std::nullopt;
}

std::string sortable_decimal(std::string_view canonical) {
  FixedPoint number = parse_fixed_point(canonical).value_or(FixedPoint());
  complement_if_negative(number);
  return (number.negative ? "N" : "P") + number.digits;
}

std::string decimal_from_sortable(std::string_view sortable) {
  FixedPoint number{sortable.starts_with('N'), std::string(sortable.substr(1))};
  complement_if_negative(number);
  return to_text(number);
}

}  // namespace weir
