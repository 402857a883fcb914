#include "model/units.h"

#include <gtest/gtest.h>

#include <set>

#include "base/text.h"

namespace weir {
namespace {

TEST(Units, EachIsFoundByItsOwnNameAndAbbreviation) {
  std::set<std::string> ids;
  for (const Quantity& quantity : all_quantities()) {
    EXPECT_EQ(quantity.units.front().factor, 1) << quantity.id;
    for (const Unit& unit : quantity.units) {
      EXPECT_EQ(find_unit(unit.id), &unit) << unit.id;
      EXPECT_EQ(find_unit(unit.abbreviation), &unit) << unit.id;
      EXPECT_TRUE(ids.insert(fold_case(unit.id)).second) << unit.id;
    }
  }
  EXPECT_GT(ids.size(), 200);
  EXPECT_EQ(find_unit("Meter"), nullptr);
}

TEST(Units, RoundFiguresConvertExactly) {
  for (const auto& [value, from, to, expected] :
       std::vector<std::tuple<double, const char*, const char*, double>>{
           {100, "°C", "°F", 212},
           {32, "°F", "°C", 0},
           {-40, "°F", "°C", -40},
           {0, "°C", "K", 273.15},
           {1, "mi", "ft", 5280},
           {1, "bbl", "US gal", 42},
           {1, "atm", "kPa", 101.325},
           {36, "km/h", "m/s", 10},
           {1, "kWh", "MJ", 3.6},
           {1, "Btu", "J", 1055.05585262},
           {1, "r", "°", 360},
           {1, "Count/L", "Count/m3", 1000}}) {
    EXPECT_EQ(static_cast<double>(convert_unit(value, *find_unit(from), *find_unit(to))), expected)
        << from << " to " << to;
  }
}

}  // namespace
}  // namespace weir
