#pragma once

#include "base/settings.h"
#include "model/type_code.h"

// The `type` of a tag, for sources where it says what is stored and nothing about the wire.
namespace weir::collect {

Setting value_type_setting(std::optional<std::string_view> preset, std::string_view help);
// kEmpty if the tag has none.
TypeCode read_value_type(const Settings& tag);

}  // namespace weir::collect
