#pragma once

#include <functional>

#include "base/file_system.h"

// What only the real disk has.
namespace weir {

// Needs no right to write. The file's `write` fails.
Result<std::shared_ptr<File>> open_for_reading(const std::string& path);

// Held while this process changes a file. `real_file_system` does that by itself; a library that
// goes around it needs one of these. It may be nested.
class DiskChange {
 public:
  DiskChange();
  DiskChange(const DiskChange&) = delete;
  ~DiskChange();
};

// Runs `look` while no other thread changes any file, so it sees what a kill could have left.
// Writers wait meanwhile, so keep it short.
Status while_disk_is_still(const std::function<Status()>& look);

}  // namespace weir
