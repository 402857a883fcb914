#pragma once

#include <string_view>

#include "base/status.h"

namespace weir {

// The rule for ids of types, properties and streams: 1 to 250 characters, no slash, no control
// character, no space at either end.
Status check_id(std::string_view id);

}  // namespace weir
