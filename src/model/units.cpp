#include "model/units.h"

#include <numbers>

namespace weir {
namespace {

// Exact by definition, in SI units.
constexpr Number kInch = 0.0254L;
constexpr Number kFoot = 12 * kInch;
constexpr Number kYard = 3 * kFoot;
constexpr Number kMile = 5280 * kFoot;
constexpr Number kSquareFoot = kFoot * kFoot;
constexpr Number kAcre = 43560 * kSquareFoot;
constexpr Number kCubicInch = kInch * kInch * kInch;
constexpr Number kCubicFoot = kFoot * kFoot * kFoot;
constexpr Number kLiter = 1e-3L;
constexpr Number kGallon = 231 * kCubicInch;
constexpr Number kImperialGallon = 4.54609L * kLiter;
constexpr Number kBarrel = 42 * kGallon;
constexpr Number kPound = 0.45359237L;
constexpr Number kGravity = 9.80665L;
constexpr Number kPoundForce = kPound * kGravity;
constexpr Number kPsi = kPoundForce / (kInch * kInch);
constexpr Number kTorr = 101325.0L / 760;
constexpr Number kCalorie = 4.1868L;  // Those of the international steam tables.
constexpr Number kBtu = 2326 * kPound;
constexpr Number kRankine = 5.0L / 9;
constexpr Number kMinute = 60;
constexpr Number kHour = 60 * kMinute;
constexpr Number kDay = 24 * kHour;
constexpr Number kTurn = 2 * std::numbers::pi_v<Number>;

std::vector<Quantity> quantity_table() {
  // clang-format off
  return {
    {"Acceleration", {1, 0, -2}, {
      {"meter per square second", "m/s2"}, {"millimeter per square second", "mm/s2", 1e-3L}}},
    {"Amount of Substance", {0, 0, 0, 0, 0, 1}, {
      {"mole", "mol"}, {"gram mole", "gmol"}, {"kilogram mole", "kmol", 1e3L},
      {"pound mole", "lbmol", 1e3L * kPound}}},
    {"Angular Velocity", {0, 0, -1}, {
      {"radian per second", "rad/s"}, {"revolution per minute", "rpm", kTurn / kMinute}}},
    {"Area", {2}, {
      {"square meter", "m2"}, {"square millimeter", "mm2", 1e-6L},
      {"square centimeter", "cm2", 1e-4L}, {"hectare", "ha", 1e4L},
      {"square kilometer", "km2", 1e6L}, {"square inch", "in2", kInch * kInch},
      {"square foot", "ft2", kSquareFoot}, {"square yard", "yd2", kYard * kYard},
      {"acre", "acre", kAcre}, {"square mile", "mi2", kMile * kMile}}},
    {"Computer Storage", {}, {
      {"byte", "B"}, {"kilobyte", "kB", 1e3L}, {"megabyte", "MB", 1e6L}, {"gigabyte", "GB", 1e9L},
      {"terabyte", "TB", 1e12L}, {"petabyte", "PB", 1e15L}, {"exabyte", "EB", 1e18L},
      {"zettabyte", "ZB", 1e21L}, {"yottabyte", "YB", 1e24L}, {"kibibyte", "KiB", 0x1p10L},
      {"mebibyte", "MiB", 0x1p20L}, {"gibibyte", "GiB", 0x1p30L}, {"tebibyte", "TiB", 0x1p40L},
      {"pebibyte", "PiB", 0x1p50L}, {"exbibyte", "EiB", 0x1p60L}, {"zebibyte", "ZiB", 0x1p70L},
      {"yobibyte", "YiB", 0x1p80L}}},
    {"Conductivity", {-3, -1, 3, 2}, {
      {"siemens per meter", "S/m"}, {"decisiemens per meter", "dS/m", 0.1L},
      {"microsiemens per centimeter", "µS/cm", 1e-4L}}},
    {"Density", {-3, 1}, {
      {"kilogram per cubic meter", "kg/m3"}, {"microgram per cubic meter", "µg/m3", 1e-9L},
      {"gram per cubic meter", "g/m3", 1e-3L}, {"gram per liter", "g/L"},
      {"kilogram per liter", "kg/L", 1e3L}, {"tonne per cubic meter", "t/m3", 1e3L},
      {"pound per barrel", "lb/bbl", kPound / kBarrel},
      {"pound per cubic foot", "lb/ft3", kPound / kCubicFoot},
      {"pound per US gallon", "lb/US gal", kPound / kGallon}}},
    {"Dynamic Viscosity", {-1, 1, -1}, {
      {"pascal second", "Pa*s"}, {"centipoise", "cP", 1e-3L}, {"poise", "P", 0.1L}}},
    {"Electric Charge", {0, 0, 1, 1}, {{"coulomb", "C"}, {"Ampere hour", "Ah", kHour}}},
    {"Electric Current", {0, 0, 0, 1}, {
      {"ampere", "A"}, {"milliampere", "mA", 1e-3L}, {"kiloampere", "kA", 1e3L}}},
    {"Electric Potential", {2, 1, -3, -1}, {
      {"volt", "V"}, {"millivolt", "mV", 1e-3L}, {"kilovolt", "kV", 1e3L},
      {"megavolt", "MV", 1e6L}}},
    {"Electric Resistance", {2, 1, -3, -2}, {{"ohm", "Ω"}}},
    {"Energy", {2, 1, -2}, {
      {"joule", "J"}, {"kilojoule", "kJ", 1e3L}, {"megajoule", "MJ", 1e6L},
      {"gigajoule", "GJ", 1e9L}, {"newton meter", "Nm"}, {"watt second", "Ws"},
      {"milliwatt hour", "mWh", 1e-3L * kHour}, {"watt hour", "Wh", kHour},
      {"kilowatt hour", "kWh", 1e3L * kHour}, {"megawatt hour", "MWh", 1e6L * kHour},
      {"gigawatt hour", "GWh", 1e9L * kHour}, {"calorie", "cal", kCalorie},
      {"kilocalorie", "kcal", 1e3L * kCalorie}, {"million calorie", "MMcal", 1e6L * kCalorie},
      {"British thermal unit", "Btu", kBtu},
      {"million British thermal unit", "MM Btu", 1e6L * kBtu}}},
    {"Energy per Length", {1, 1, -2}, {
      {"joule per meter", "J/m"}, {"watt-hours per mile", "Wh/mi", kHour / kMile}}},
    {"Entropy and Heat Capacity", {2, 1, -2, 0, -1}, {
      {"joule per kelvin", "J/K"}, {"kilojoule per kelvin", "kJ/K", 1e3L},
      {"British thermal unit per degree Fahrenheit", "Btu/°F", kBtu / kRankine},
      {"British thermal unit per degree Rankine", "Btu/°R", kBtu / kRankine}}},
    {"Force", {1, 1, -2}, {
      {"newton", "N"}, {"dyne", "dyne", 1e-5L}, {"kilonewton", "kN", 1e3L},
      {"kilogram-force", "kgf", kGravity}, {"pound-force", "lbf", kPoundForce}}},
    {"Frequency", {0, 0, -1}, {{"hertz", "Hz"}, {"kilohertz", "kHz", 1e3L}}},
    {"Illuminance", {-2, 0, 0, 0, 0, 0, 1}, {{"lux", "Lx"}}},
    {"Irradiance", {0, 1, -3}, {{"watt per square meter", "W/m2"}}},
    {"Length", {1}, {
      {"meter", "m"}, {"nanometer", "nm", 1e-9L}, {"micrometer", "μm", 1e-6L},
      {"millimeter", "mm", 1e-3L}, {"centimeter", "cm", 1e-2L}, {"kilometer", "km", 1e3L},
      {"sixteenth of an inch", "sxi", kInch / 16}, {"inch", "in", kInch}, {"foot", "ft", kFoot},
      {"yard", "yd", kYard}, {"mile", "mi", kMile}, {"International nautical mile", "nmi", 1852}}},
    {"Luminous Intensity", {0, 0, 0, 0, 0, 0, 1}, {{"candela", "cd"}}},
    {"Mass", {0, 1}, {
      {"kilogram", "kg"}, {"milligram", "mg", 1e-6L}, {"gram", "g", 1e-3L}, {"tonne", "t", 1e3L},
      {"ounce", "oz", kPound / 16}, {"pound", "lb", kPound},
      {"thousand pound", "klb", 1e3L * kPound}, {"million pound", "MM lb", 1e6L * kPound},
      {"ton", "ton", 2000 * kPound}, {"short ton", "ston", 2000 * kPound},
      {"long ton", "lton", 2240 * kPound}}},
    {"Mass Flow Rate", {0, 1, -1}, {
      {"kilogram per second", "kg/s"}, {"gram per second", "g/s", 1e-3L},
      {"kilogram per hour", "kg/h", 1 / kHour}, {"tonne per hour", "t/h", 1e3L / kHour},
      {"tonne per day", "t/d", 1e3L / kDay}, {"pound per second", "lb/s", kPound},
      {"pound per day", "lb/d", kPound / kDay},
      {"thousand pound per day", "klb/d", 1e3L * kPound / kDay},
      {"million pound per day", "MMlb/d", 1e6L * kPound / kDay},
      {"short ton per day", "ston/d", 2000 * kPound / kDay},
      {"long ton per day", "lton/d", 2240 * kPound / kDay}}},
    {"Molar Flow Rate", {0, 0, -1, 0, 0, 1}, {
      {"mole per second", "mol/s"}, {"gram mole per second", "gmol/s"},
      {"kilogram mole per second", "kmol/s", 1e3L},
      {"pound mole per second", "lbmol/s", 1e3L * kPound}}},
    {"Molecular Weight", {0, 1, 0, 0, 0, -1}, {
      {"kilogram per mole", "kg/mol"}, {"gram per gram mole", "g/gmol", 1e-3L},
      {"kilogram per kilogram mole", "kg/kmol", 1e-3L},
      {"pound per pound mole", "lb/lbmol", 1e-3L}}},
    {"Plane Angle", {}, {
      {"radian", "rad"}, {"degree", "°", kTurn / 360}, {"revolution", "r", kTurn}}},
    {"Power", {2, 1, -3}, {
      {"watt", "W"}, {"kilowatt", "kW", 1e3L}, {"megawatt", "MW", 1e6L}, {"gigawatt", "GW", 1e9L},
      {"joule per second", "J/s"}, {"kilojoule per hour", "kJ/h", 1e3L / kHour},
      {"megajoule per hour", "MJ/h", 1e6L / kHour}, {"calorie per second", "cal/s", kCalorie},
      {"million calorie per hour", "MMcal/h", 1e6L * kCalorie / kHour},
      {"horsepower", "hp", 550 * kFoot * kPoundForce},
      {"British thermal unit per hour", "Btu/h", kBtu / kHour},
      {"million British thermal unit per hour", "MM Btu/h", 1e6L * kBtu / kHour},
      {"million British thermal unit per day", "MM Btu/d", 1e6L * kBtu / kDay}}},
    {"Pressure", {-1, 1, -2}, {
      {"pascal", "Pa"}, {"hectopascal", "hPa", 1e2L}, {"kilopascal", "kPa", 1e3L},
      {"megapascal", "MPa", 1e6L}, {"newton per square meter", "N/m2"}, {"millibar", "mbar", 1e2L},
      {"bar", "bar", 1e5L}, {"atmosphere", "atm", 760 * kTorr}, {"torr", "torr", kTorr},
      {"millimeter of mercury", "mmHg", kTorr}, {"inches of mercury", "inHg", 25.4L * kTorr},
      {"kilogram-force per square meter", "kgf/m2", kGravity},
      {"kilogram-force per square centimeter", "kgf/cm2", 1e4L * kGravity},
      {"pound-force per square inch", "psi", kPsi},
      {"pound-force per square inch (customary)", "psia", kPsi}}},
    {"Quantity", {}, {{"count", "count"}}},
    {"Quantity per Volume", {-3}, {
      {"count per cubic meter", "Count/m3"}, {"count per liter", "Count/L", 1e3L}}},
    {"Ratio", {}, {
      {"percent", "%"}, {"parts per billion", "ppb", 1e-7L}, {"parts per million", "ppm", 1e-4L},
      {"decimal", "decimal", 100}}},
    {"Reciprocal Length", {-1}, {{"inverse meter", "m-1"}, {"inverse centimeter", "cm-1", 100}}},
    {"Specific Energy", {2, 0, -2}, {
      {"joule per kilogram", "J/kg"}, {"joule per gram", "J/g", 1e3L},
      {"kilojoule per kilogram", "kJ/kg", 1e3L}, {"kilojoule per pound", "kJ/lb", 1e3L / kPound},
      {"kilocalorie per kilogram", "kcal/kg", 1e3L * kCalorie},
      {"British thermal unit per pound", "Btu/lb", kBtu / kPound}}},
    {"Specific Entropy and Specific Heat Capacity", {2, 0, -2, 0, -1}, {
      {"joule per kilogram kelvin", "J/(kg K)"}, {"joule per gram kelvin", "J/(g K)", 1e3L},
      {"kilojoule per kilogram kelvin", "kJ/(kg K)", 1e3L},
      {"British thermal unit per pound degree Fahrenheit", "Btu/(lb °F)", 1e3L * kCalorie},
      {"British thermal unit per pound degree Rankine", "Btu/(lb °R)", 1e3L * kCalorie}}},
    {"Specific Volume", {3, -1}, {
      {"cubic meter per kilogram", "m3/kg"}, {"cubic centimeter per gram", "cm3/g", 1e-3L},
      {"cubic foot per pound", "ft3/lb", kCubicFoot / kPound}}},
    {"Speed", {1, 0, -1}, {
      {"meter per second", "m/s"}, {"millimeter per second", "mm/s", 1e-3L},
      {"centimeter per second", "cm/s", 1e-2L}, {"meter per minute", "m/min", 1 / kMinute},
      {"kilometer per hour", "km/h", 1e3L / kHour}, {"foot per second", "ft/s", kFoot},
      {"mile per hour", "mi/h", kMile / kHour},
      {"International nautical mile per hour", "nmi/h", 1852 / kHour}}},
    {"Temperature", {0, 0, 0, 0, 1}, {
      {"kelvin", "K"}, {"degree Celsius", "°C", 1, 273.15L}, {"degree Rankine", "°R", kRankine},
      {"degree Fahrenheit", "°F", kRankine, 459.67L * kRankine}}},
    {"Temperature (Delta)", {0, 0, 0, 0, 1}, {
      {"delta kelvin", "delta K"}, {"delta degree Celsius", "delta °C"},
      {"delta degree Rankine", "delta °R", kRankine},
      {"delta degree Fahrenheit", "delta °F", kRankine}}},
    {"Time", {0, 0, 1}, {
      {"second", "s"}, {"millisecond", "ms", 1e-3L}, {"minute", "min", kMinute},
      {"hour", "h", kHour}, {"day", "d", kDay}, {"week", "week", 7 * kDay},
      {"month", "month", 365 * kDay / 12}, {"year", "yr", 365 * kDay}}},
    {"Volume", {3}, {
      {"cubic meter", "m3"}, {"cubic centimeter", "cm3", 1e-6L},
      {"thousand cubic meter", "k m3", 1e3L}, {"milliliter", "mL", 1e-6L}, {"liter", "L", kLiter},
      {"kiloliter", "kL"}, {"megaliter", "M L", 1e3L}, {"cubic foot", "ft3", kCubicFoot},
      {"acre foot", "acre ft", kAcre * kFoot}, {"bushel", "bu", 2150.42L * kCubicInch},
      {"US gallon", "US gal", kGallon}, {"thousand US gallon", "US kgal", 1e3L * kGallon},
      {"million US gallon", "US Mgal", 1e6L * kGallon},
      {"Imperial gallon", "Imp gal", kImperialGallon},
      {"thousand imperial gallon", "Imp kgal", 1e3L * kImperialGallon},
      {"million imperial gallon", "Imp Mgal", 1e6L * kImperialGallon}, {"barrel", "bbl", kBarrel},
      {"thousand barrel", "kbbl", 1e3L * kBarrel}, {"million barrel", "MMbbl", 1e6L * kBarrel}}},
    {"Volume Flow Rate", {3, 0, -1}, {
      {"cubic meter per second", "m3/s"}, {"cubic meter per hour", "m3/h", 1 / kHour},
      {"cubic meter per day", "m3/d", 1 / kDay}, {"cubic centimeter per second", "cm3/s", 1e-6L},
      {"liter per second", "L/s", kLiter}, {"liter per minute", "l/min", kLiter / kMinute},
      {"liter per hour", "l/h", kLiter / kHour}, {"liter per day", "l/d", kLiter / kDay},
      {"cubic foot per second", "ft3/s", kCubicFoot},
      {"cubic foot per minute", "ft3/min", kCubicFoot / kMinute},
      {"cubic foot per hour", "ft3/h", kCubicFoot / kHour},
      {"US gallon per minute", "US gal/min", kGallon / kMinute},
      {"US gallon per day", "US gal/d", kGallon / kDay},
      {"thousand US gallon per minute", "US kgal/min", 1e3L * kGallon / kMinute},
      {"thousand US gallon per hour", "US kgal/h", 1e3L * kGallon / kHour},
      {"Imperial gallon per minute", "Imp gal/min", kImperialGallon / kMinute},
      {"Imperial gallon per day", "Imp gal/d", kImperialGallon / kDay},
      {"thousand Imperial gallon per minute", "Imp kgal/min", 1e3L * kImperialGallon / kMinute},
      {"thousand Imperial gallon per hour", "Imp kgal/h", 1e3L * kImperialGallon / kHour},
      {"barrel per day", "bbl/d", kBarrel / kDay},
      {"thousand barrels per day", "kbbl/d", 1e3L * kBarrel / kDay}}},
  };
  // clang-format on
}

}  // namespace

const std::vector<Quantity>& all_quantities() {
  static const std::vector<Quantity> quantities = [] {
    std::vector<Quantity> table = quantity_table();
    for (Quantity& quantity : table) {
      for (Unit& unit : quantity.units) unit.quantity = quantity.id;
    }
    return table;
  }();
  return quantities;
}

const Unit* find_unit(std::string_view text) {
  for (const Quantity& quantity : all_quantities()) {
    for (const Unit& unit : quantity.units) {
      if (unit.id == text || unit.abbreviation == text) return &unit;
    }
  }
  return nullptr;
}

Number convert_unit(Number value, const Unit& from, const Unit& to) {
  const Number above_zero = value * from.factor + from.offset - to.offset;
  // What rounding leaves of two offsets that cancel, as from 32 °F to 0 °C.
  const Number residue = 4 * std::numeric_limits<Number>::epsilon() * (from.offset + to.offset);
  return std::abs(above_zero) < residue ? 0 : above_zero / to.factor;
}

}  // namespace weir
