#include "collect/value_types.h"

#include <algorithm>
#include <array>

namespace weir::collect {
namespace {

struct NamedType {
  std::string_view name;
  TypeCode code;
};
constexpr std::array<NamedType, 6> kNamedTypes{{{"bool", TypeCode::kBoolean},
                                                {"float64", TypeCode::kDouble},
                                                {"int64", TypeCode::kInt64},
                                                {"uint64", TypeCode::kUInt64},
                                                {"string", TypeCode::kString},
                                                {"time", TypeCode::kDateTime}}};

}  // namespace

Setting value_type_setting(std::optional<std::string_view> preset, std::string_view help) {
  Setting setting{.name = "type", .preset = preset, .help = help};
  for (const NamedType& type : kNamedTypes) setting.choices.push_back(type.name);
  return setting;
}

TypeCode read_value_type(const Settings& tag) {
  if (!tag.has("type")) return TypeCode::kEmpty;
  return std::ranges::find(kNamedTypes, tag.text("type"), &NamedType::name)->code;
}

}  // namespace weir::collect
