#include "model/field_values.h"

#include "base/numbers.h"
#include "base/time.h"
#include "model/decimal.h"

namespace weir {
namespace {

template <typename Integer>
constexpr std::pair<Number, Number> kRangeOf{std::numeric_limits<Integer>::min(),
                                             std::numeric_limits<Integer>::max()};

bool store_decimal(Number number, Scalar& out) {
  const bool is_exact = number == std::trunc(number) && std::abs(number) <= UINT64_MAX;
  const auto rounded = static_cast<double>(number);
  auto text =
      canonical_decimal(is_exact ? fmt::format("{:.0f}", number) : fmt::format("{}", rounded));
  if (!text) text = canonical_decimal(fmt::format("{:.28f}", rounded));
  out.text = text.value_or("");
  return text.has_value();
}

template <typename Float>
bool store_float(Number number, Scalar& out) {
  const auto rounded = static_cast<Float>(number);
  out.word = word_of(rounded);
  return std::isfinite(rounded) || !std::isfinite(number);
}

bool store_whole(TypeCode scalar, Number number, Scalar& out) {
  const Number rounded = std::round(number);
  const auto [least, greatest] = whole_range(scalar);
  if (!(rounded >= least && rounded <= greatest)) return false;
  out.word = rounded < 0 ? static_cast<std::int64_t>(rounded)
                         : static_cast<std::int64_t>(static_cast<std::uint64_t>(rounded));
  // The gap that UTF-16 leaves among the characters has no UTF-8.
  constexpr std::int64_t kFirstSurrogate = 0xD800;
  constexpr std::int64_t kLastSurrogate = 0xDFFF;
  if (scalar == TypeCode::kChar && out.word >= kFirstSurrogate && out.word <= kLastSurrogate) {
    out.word = kLastSurrogate + 1;
  }
  return true;
}

}  // namespace

Number number_of_decimal(std::string_view canonical) {
  if (const auto whole = parse_integer<std::int64_t>(canonical)) return *whole;
  if (const auto whole = parse_integer<std::uint64_t>(canonical)) return *whole;
  return parse_float<double>(canonical).value_or(0);
}

std::pair<Number, Number> whole_range(TypeCode scalar) {
  switch (scalar) {
    case TypeCode::kBoolean:
      return kRangeOf<bool>;
    case TypeCode::kChar:
      return {0, 0x10FFFF};
    case TypeCode::kSByte:
      return kRangeOf<std::int8_t>;
    case TypeCode::kByte:
      return kRangeOf<std::uint8_t>;
    case TypeCode::kInt16:
      return kRangeOf<std::int16_t>;
    case TypeCode::kUInt16:
      return kRangeOf<std::uint16_t>;
    case TypeCode::kInt32:
      return kRangeOf<std::int32_t>;
    case TypeCode::kUInt32:
      return kRangeOf<std::uint32_t>;
    case TypeCode::kUInt64:
      return kRangeOf<std::uint64_t>;
    case TypeCode::kDateTime:
    case TypeCode::kDateTimeOffset:
      return {ticks_of(kMinTime), ticks_of(kMaxTime)};
    default:
      return kRangeOf<std::int64_t>;
  }
}

Status scalar_from_number(TypeCode scalar, Number number, Scalar& out) {
  out.word = out.offset_minutes = 0;
  const bool fits = scalar == TypeCode::kDouble    ? store_float<double>(number, out)
                    : scalar == TypeCode::kSingle  ? store_float<float>(number, out)
                    : scalar == TypeCode::kDecimal ? store_decimal(number, out)
                                                   : store_whole(scalar, number, out);
  if (fits) return {};
  return invalid("{} does not fit the type {}", static_cast<double>(number),
                 type_code_name(scalar));
}

std::vector<int> columns_of(const Field& field) {
  std::vector<int> columns;
  for (const Field& member : field.members) {
    for (const int column : columns_of(member)) columns.push_back(column);
  }
  for (const int column : {field.column, field.offset_column, field.presence_column}) {
    if (column != Field::kNone) columns.push_back(column);
  }
  return columns;
}

}  // namespace weir
