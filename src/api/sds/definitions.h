#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "api/call.h"
#include "base/text.h"

// How the SDS routes name and find types, streams and keys.
namespace weir::api {

// Fills in an id that the body left out, or checks that it is the path's.
Status adopt_path_id(const Call& call, std::string& id);

Result<store::StreamHandle> stream_in_path(const Call& call, Permission need = Permission::kRead);
Result<Key> key_in_query(const Call& call, const Layout& layout, std::string_view name);
Result<KeyRange> window_in_query(const Call& call, const Layout& layout);

}  // namespace weir::api
