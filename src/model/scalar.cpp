#include "model/scalar.h"

#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <limits>

#include "base/numbers.h"
#include "base/text.h"
#include "base/time.h"
#include "model/decimal.h"
#include "model/json_writer.h"

namespace weir {
namespace {

constexpr std::string_view kNilGuid = "00000000-0000-0000-0000-000000000000";

template <typename Integer>
bool read_integer(std::string_view text, Scalar& out) {
  auto value = parse_integer<Integer>(text);
  if (!value) {
    // Such as 20.0 or 1e3.
    const auto decimal = canonical_decimal(text);
    if (decimal) value = decimal->empty() ? Integer{0} : parse_integer<Integer>(*decimal);
  }
  out.word = static_cast<std::int64_t>(+value.value_or(0));
  return value.has_value();
}

template <typename Float>
bool read_float(std::string_view text, Scalar& out) {
  using Limits = std::numeric_limits<Float>;
  auto value = parse_float<Float>(text);
  if (!value && same_word(text, "NaN")) value = Limits::quiet_NaN();
  if (!value && same_word(text, "Infinity")) value = Limits::infinity();
  if (!value && same_word(text, "-Infinity")) value = -Limits::infinity();
  out.word = word_of(value.value_or(0));
  return value.has_value();
}

bool read_guid(std::string_view text, Scalar& out) {
  try {
    const boost::uuids::uuid guid = boost::uuids::string_generator()(std::string(text));
    out.text = guid.is_nil() ? "" : to_string(guid);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

bool is_version(std::string_view text) {
  const auto parts = split(text, '.');
  return parts.size() >= 2 && parts.size() <= 4 && std::ranges::all_of(parts, [](auto part) {
           return parse_integer<std::uint32_t>(part).has_value();
         });
}

bool read_time(TypeCode scalar, std::string_view text, Scalar& out) {
  const auto time = parse_time(text);
  if (!time) return false;
  out.word = ticks_of(time->utc);
  if (scalar == TypeCode::kDateTime) return true;
  out.offset_minutes = time->offset.count();
  return true;
}

bool read_scalar(TypeCode scalar, std::string_view text, Scalar& out) {
  switch (scalar) {
    case TypeCode::kBoolean:
      out.word = same_word(text, "true") || text == "1";
      return out.word == 1 || same_word(text, "false") || text == "0";
    case TypeCode::kChar: {
      const auto character = sole_character(text);
      out.word = character.value_or(0);
      return character.has_value();
    }
    case TypeCode::kSByte:
      return read_integer<std::int8_t>(text, out);
    case TypeCode::kByte:
      return read_integer<std::uint8_t>(text, out);
    case TypeCode::kInt16:
      return read_integer<std::int16_t>(text, out);
    case TypeCode::kUInt16:
      return read_integer<std::uint16_t>(text, out);
    case TypeCode::kInt32:
      return read_integer<std::int32_t>(text, out);
    case TypeCode::kUInt32:
      return read_integer<std::uint32_t>(text, out);
    case TypeCode::kInt64:
      return read_integer<std::int64_t>(text, out);
    case TypeCode::kUInt64:
      return read_integer<std::uint64_t>(text, out);
    case TypeCode::kSingle:
      return read_float<float>(text, out);
    case TypeCode::kDouble:
      return read_float<double>(text, out);
    case TypeCode::kDecimal: {
      auto decimal = canonical_decimal(text);
      out.text = decimal.value_or("");
      return decimal.has_value();
    }
    case TypeCode::kDateTime:
    case TypeCode::kDateTimeOffset:
      return read_time(scalar, text, out);
    case TypeCode::kTimeSpan: {
      const auto span = parse_time_span(text);
      out.word = span.value_or(Ticks()).count();
      return span.has_value();
    }
    case TypeCode::kGuid:
      return read_guid(text, out);
    case TypeCode::kVersion:
      out.text = text;
      return is_version(text);
    default:
      out.text = text;
      return is_utf8(text);
  }
}

std::string_view example_of(TypeCode scalar) {
  switch (scalar) {
    case TypeCode::kDateTime:
    case TypeCode::kDateTimeOffset:
      return "; write it as ISO 8601, such as 2026-03-01T08:00:00Z";
    case TypeCode::kTimeSpan:
      return "; write it as [d.]hh:mm:ss, such as 01:30:00";
    case TypeCode::kDecimal:
      return "; it holds 29 digits before the point and 28 after";
    default:
      return "";
  }
}

}  // namespace

ColumnKind column_kind(TypeCode scalar) {
  switch (scalar) {
    case TypeCode::kSingle:
      return ColumnKind::kFloat32;
    case TypeCode::kDouble:
      return ColumnKind::kFloat64;
    case TypeCode::kDecimal:
    case TypeCode::kString:
    case TypeCode::kGuid:
    case TypeCode::kVersion:
      return ColumnKind::kText;
    default:
      return ColumnKind::kInteger;
  }
}

Status parse_scalar(TypeCode scalar, std::string_view text, Scalar& out) {
  out.word = out.offset_minutes = 0;
  out.text.clear();
  if (read_scalar(scalar, text, out)) return {};
  return invalid("{} is not a valid {}{}", quote(text), type_code_name(scalar), example_of(scalar));
}

void write_scalar_json(Buffer& out, TypeCode scalar, ScalarView value) {
  const auto in_quotes = [&](auto write) {
    out.append('"');
    write();
    out.append('"');
  };
  switch (scalar) {
    case TypeCode::kDouble:
      return write_json_number(out, float_of<double>(value.word));
    case TypeCode::kSingle:
      return write_json_number(out, float_of<float>(value.word));
    case TypeCode::kUInt64:
      return write_json_number(out, static_cast<std::uint64_t>(value.word));
    case TypeCode::kBoolean:
      return out.append(value.word != 0 ? "true" : "false");
    case TypeCode::kChar:
      return write_json_string(out, encode_character(static_cast<char32_t>(value.word)));
    case TypeCode::kDecimal:
      return out.append(value.text.empty() ? "0" : value.text);
    case TypeCode::kGuid:
      return write_json_string(out, value.text.empty() ? kNilGuid : value.text);
    case TypeCode::kString:
    case TypeCode::kVersion:
      return write_json_string(out, value.text);
    case TypeCode::kDateTime:
      return in_quotes([&] { write_time(out, time_at(value.word)); });
    case TypeCode::kDateTimeOffset:
      return in_quotes([&] {
        write_time(out,
                   OffsetTime{time_at(value.word), std::chrono::minutes(value.offset_minutes)});
      });
    case TypeCode::kTimeSpan:
      return in_quotes([&] { write_time_span(out, Ticks(value.word)); });
    default:
      return write_json_number(out, value.word);
  }
}

}  // namespace weir
