#pragma once

#include "model/stream.h"

namespace weir {

// How the ids of the types of live tables' streams begin.
inline constexpr std::string_view kTableTypePrefix = "weir.Table.";

inline bool is_table(const Stream& stream) { return stream.type_id.starts_with(kTableTypePrefix); }

}  // namespace weir
