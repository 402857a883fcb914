#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir {

// SDS type codes. A scalar's code plus 100 is its nullable form, plus 200 its array, and for
// integers plus 600 an enum and plus 700 a nullable enum.
enum class TypeCode : int {
  kEmpty = 0,
  kObject = 1,
  kDbNull = 2,
  kBoolean = 3,
  kChar = 4,
  kSByte = 5,
  kByte = 6,
  kInt16 = 7,
  kUInt16 = 8,
  kInt32 = 9,
  kUInt32 = 10,
  kInt64 = 11,
  kUInt64 = 12,
  kSingle = 13,
  kDouble = 14,
  kDecimal = 15,
  kDateTime = 16,
  kString = 18,
  kGuid = 19,
  kDateTimeOffset = 20,
  kTimeSpan = 21,
  kVersion = 22,
  kArray = 400,
  kList = 401,
  kDictionary = 402,
  kEnumerable = 403,
};

enum class Family { kPlain, kNullable, kArray, kCollection = 4, kEnum = 6, kNullableEnum };

constexpr Family family_of(TypeCode code) {
  return static_cast<Family>(static_cast<int>(code) / 100);
}
// The scalar that a plain, nullable, array or enum code is made of.
constexpr TypeCode scalar_of(TypeCode code) {
  return static_cast<TypeCode>(static_cast<int>(code) % 100);
}
constexpr TypeCode in_family(Family family, TypeCode scalar) {
  return static_cast<TypeCode>(100 * static_cast<int>(family) + static_cast<int>(scalar));
}

constexpr bool is_integer(TypeCode code) {
  return code >= TypeCode::kSByte && code <= TypeCode::kUInt64;
}
constexpr bool is_enum(TypeCode code) { return family_of(code) >= Family::kEnum; }
constexpr bool is_keyable(TypeCode code) {
  return code >= TypeCode::kBoolean && code <= TypeCode::kTimeSpan;
}
// Whether a type needs more than its code to describe it.
constexpr bool is_composite(TypeCode code) {
  return code == TypeCode::kObject || family_of(code) >= Family::kCollection;
}

// Such as "NullableInt32Enum"; empty for a number that is no code.
std::string type_code_name(TypeCode code);
// Takes a number or a name in any letter case.
std::optional<TypeCode> parse_type_code(std::string_view text);

}  // namespace weir
