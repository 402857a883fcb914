#pragma once

#include "store/backup/contents.h"

namespace weir::store {

// Keeps the present state of this process's data folder in a new folder inside it, whose name is
// returned. It is made of hard links, so it is quick and takes room only as the hub moves on.
// Whoever asked for it reads it by `read_contents`, and then removes it.
Result<std::string> take_snapshot(const std::string& data_folder);

// Removes the snapshots that were left behind at least `age` ago.
void remove_snapshots(const std::string& data_folder, Ticks age);

}  // namespace weir::store
