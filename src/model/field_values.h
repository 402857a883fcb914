#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "model/layout.h"

// Arithmetic on the values in columns, whatever their type.
namespace weir {

// Holds every 64-bit integer and every double exactly. Times count in ticks. NaN stands for null.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

inline constexpr Number kNullNumber = std::numeric_limits<Number>::quiet_NaN();

constexpr bool is_real(TypeCode scalar) {
  return scalar >= TypeCode::kSingle && scalar <= TypeCode::kDecimal;
}
constexpr bool is_numeric(TypeCode scalar) { return is_integer(scalar) || is_real(scalar); }
constexpr bool is_instant(TypeCode scalar) {
  return scalar == TypeCode::kDateTime || scalar == TypeCode::kDateTimeOffset;
}
// Whether there are values between two of its values.
constexpr bool is_gradual(TypeCode scalar) {
  return is_numeric(scalar) || is_instant(scalar) || scalar == TypeCode::kTimeSpan ||
         scalar == TypeCode::kChar;
}
// Numbers, times, characters and Booleans, nullable or not; not enums.
inline bool is_measurable(const Field& field) {
  return field.form == Field::Form::kScalar && !is_enum(field.type->code) &&
         (is_gradual(field.scalar) || field.scalar == TypeCode::kBoolean);
}

// A Decimal with a fraction keeps the precision of a double.
Number number_of_decimal(std::string_view canonical);

inline Number number_of(TypeCode scalar, ScalarView value) {
  if (scalar == TypeCode::kDouble) return float_of<double>(value.word);
  if (scalar == TypeCode::kSingle) return float_of<float>(value.word);
  if (scalar == TypeCode::kUInt64) return static_cast<std::uint64_t>(value.word);
  if (scalar == TypeCode::kDecimal) return number_of_decimal(value.text);
  return value.word;
}

// Not for keys.
inline Number number_at(const Field& field, const Rows& rows, std::size_t row) {
  return field.is_null(rows, row) ? kNullNumber : number_of(field.scalar, field.get(rows, row));
}

// The least and greatest value of a type that holds whole numbers.
std::pair<Number, Number> whole_range(TypeCode scalar);

// Rounds halves away from zero. Fails if the type cannot hold the number.
Status scalar_from_number(TypeCode scalar, Number number, Scalar& out);

// Every column that holds a part of the field, apart from the key's own.
std::vector<int> columns_of(const Field& field);

}  // namespace weir
