#include "model/json_writer.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace weir {
namespace {

TEST(JsonWriter, ADoubleIsWrittenWithItsShortestDigits) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200'000; ++round) {
    const auto digits = static_cast<double>(1 + (random() >> (8 + random() % 56)));
    double value = (random() % 2 == 0 ? digits : -digits) / std::pow(10.0, random() % 7);
    if (random() % 8 == 0) value = std::nextafter(value, 0.0);
    Buffer out;
    write_json_number(out, value);
    ASSERT_EQ(out.view(), fmt::format("{}", value));
  }
}

}  // namespace
}  // namespace weir
