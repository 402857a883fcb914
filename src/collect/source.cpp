#include "collect/source.h"

#include <fmt/compile.h>

#include <array>

#include "base/numbers.h"

namespace weir::collect {

double widen(float value) {
  std::array<char, 32> digits{};
  const char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
  return parse_float<double>({digits.data(), end}).value_or(value);
}

}  // namespace weir::collect
