#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/status.h"
#include "model/rows.h"
#include "model/type_code.h"

// One value of a plain type code, in the form in which columns hold it.
namespace weir {

struct ScalarView {
  std::int64_t word = 0;
  std::int64_t offset_minutes = 0;  // Of a DateTimeOffset.
  std::string_view text;
};

struct Scalar {
  std::int64_t word = 0;
  std::int64_t offset_minutes = 0;
  std::string text;

  operator ScalarView() const { return {word, offset_minutes, text}; }
};

constexpr std::int64_t word_of(double value) { return std::bit_cast<std::int64_t>(value); }
constexpr std::int64_t word_of(float value) { return std::bit_cast<std::uint32_t>(value); }

template <typename Float>
constexpr Float float_of(std::int64_t word) {
  if constexpr (sizeof(Float) == sizeof word) {
    return std::bit_cast<Float>(word);
  } else {
    return std::bit_cast<Float>(static_cast<std::uint32_t>(word));
  }
}

ColumnKind column_kind(TypeCode scalar);

// Reads the text of a URL's index, of a JSON string, or of a JSON number or Boolean.
// The error says what was expected.
Status parse_scalar(TypeCode scalar, std::string_view text, Scalar& out);

void write_scalar_json(Buffer& out, TypeCode scalar, ScalarView value);

}  // namespace weir
