#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/file_system.h"

namespace weir::store {

// Keeps a note, and a copy of the bytes, for each damaged place found in the data folder. The
// notes outlive restarts until the operator deletes them. Safe to call from any thread.
class DamageReports {
 public:
  DamageReports(FileSystem& files, std::string data_folder);

  // `consequence` says what was lost. Reporting the same place again changes nothing.
  // Never fails: on a disk that cannot take the note, it is still shown while the hub runs.
  void report(const std::string& path, std::uint64_t begin, std::uint64_t end,
              std::string_view consequence);

  std::vector<std::string> notes() const;

 private:
  Status save(const std::string& name, const std::string& path, std::uint64_t begin,
              std::uint64_t end);

  FileSystem& files_;
  const std::string data_folder_;
  const std::string folder_;
  mutable std::mutex mutex_;
  std::map<std::string, std::string> notes_;  // By file name.
};

}  // namespace weir::store
