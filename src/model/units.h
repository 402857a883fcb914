#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "model/field_values.h"

// The built-in units of measure.
namespace weir {

// A value times `factor`, plus `offset`, is that value in the quantity's base unit.
struct Unit {
  std::string_view id;  // Its name too.
  std::string_view abbreviation;
  Number factor = 1;
  Number offset = 0;
  std::string_view quantity;
};

struct Quantity {
  std::string_view id;
  // The powers of length, mass, time, current, temperature, substance and luminous intensity.
  std::array<int, 7> dimensions{};
  std::vector<Unit> units;  // The first is the base unit.
};

const std::vector<Quantity>& all_quantities();

// By name or abbreviation, in which letter case matters. Null if there is none.
const Unit* find_unit(std::string_view text);

// The two are of one quantity.
Number convert_unit(Number value, const Unit& from, const Unit& to);

}  // namespace weir
