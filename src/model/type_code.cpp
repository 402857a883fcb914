#include "model/type_code.h"

#include <array>

#include "base/numbers.h"
#include "base/text.h"

namespace weir {

std::string type_code_name(TypeCode code) {
  constexpr std::array<std::string_view, 23> kScalars{
      "Empty",    "Object", "DBNull", "Boolean", "Char",           "SByte",    "Byte",   "Int16",
      "UInt16",   "Int32",  "UInt32", "Int64",   "UInt64",         "Single",   "Double", "Decimal",
      "DateTime", "",       "String", "Guid",    "DateTimeOffset", "TimeSpan", "Version"};
  constexpr std::array<std::string_view, 4> kCollections{"Array", "IList", "IDictionary",
                                                         "IEnumerable"};
  const TypeCode scalar = scalar_of(code);
  const auto index = static_cast<std::size_t>(scalar);
  if (index >= kScalars.size() || kScalars[index].empty()) return "";
  std::string name(kScalars[index]);

  switch (family_of(code)) {
    case Family::kPlain:
      return name;
    case Family::kNullable:
      return is_keyable(scalar) && scalar != TypeCode::kString ? "Nullable" + name : "";
    case Family::kArray:
      return scalar >= TypeCode::kBoolean ? name + "Array" : "";
    case Family::kCollection:
      return index < kCollections.size() ? std::string(kCollections[index]) : "";
    case Family::kEnum:
      return is_integer(scalar) ? name + "Enum" : "";
    case Family::kNullableEnum:
      return is_integer(scalar) ? "Nullable" + name + "Enum" : "";
  }
  return "";
}

std::optional<TypeCode> parse_type_code(std::string_view text) {
  if (const auto number = parse_integer<int>(text)) {
    const auto code = static_cast<TypeCode>(*number);
    return type_code_name(code).empty() ? std::nullopt : std::optional(code);
  }
  constexpr TypeCode kLast = in_family(Family::kNullableEnum, TypeCode::kUInt64);
  for (int number = 0; !text.empty() && number <= static_cast<int>(kLast); ++number) {
    const auto code = static_cast<TypeCode>(number);
    if (same_word(type_code_name(code), text)) return code;
  }
  return std::nullopt;
}

}  // namespace weir
