#pragma once

#include "store/backup/contents.h"

namespace weir::store {

// Checks every frame of the logs, segments, manifests and catalogs, and that none of those files is
// missing. Returns a sentence for each damaged place, and changes nothing.
std::vector<std::string> find_damage(const Contents& contents);

// The same for whole files, against a backup's list.
std::vector<std::string> find_altered_files(const Contents& backup);

}  // namespace weir::store
