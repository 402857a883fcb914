#pragma once

#include <string_view>

#include "base/status.h"
#include "model/layout.h"

namespace weir {

// Appends a JSON array of SDS events to `rows`, which have the layout's shape. Member names match
// in any letter case, unknown members are ignored, and missing ones take their default.
// An error names the event and member, and leaves `rows` fit only to be dropped.
Status read_events(std::string_view json, const Layout& layout, Rows& rows);

}  // namespace weir
