#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

// The whole of a text as a number in range, or nothing.
namespace weir {

template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(std::to_address(text.begin()), end, value, base);
  if (failure != std::errc() || stop != end) return std::nullopt;
  return value;
}

// Infinity and NaN are out of range.
template <typename Float>
std::optional<Float> parse_float(std::string_view text) {
  Float value{};
  const char* end = text.data() + text.size();
  const auto [stop, failure] = fast_float::from_chars(std::to_address(text.begin()), end, value);
  if (failure != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace weir
