#pragma once

#include <memory>
#include <string>

#include "store/environment.h"
#include "store/log/log.h"

namespace weir::store {

// Opens or creates the log in `folder`, and starts a new epoch. Files roll at `file_bytes`.
// `known` is a position that the log is known to have reached, or the default; if the files end
// before it, the records in between count as damaged.
Result<std::unique_ptr<Log>> open_local_log(const Environment& environment,
                                            const std::string& folder, std::uint64_t file_bytes,
                                            const Position& known = {});

}  // namespace weir::store
