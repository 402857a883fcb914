#pragma once

#include "hub/source_changes.h"
#include "store/system_log.h"

namespace weir::hub {

// Keeps what the API has done to sources. The system log holds it, which makes a change to several
// sources atomic. Each also has a file under `sources` in the data folder, for people to read.
class SavedSources {
 public:
  SavedSources(store::SystemLog& system, FileSystem& files, const std::string& data_folder)
      : system_(system), files_(files), folder_(data_folder + "/sources") {}

  // By folded name. Puts right any file that differs from the log, and says so.
  Result<std::map<std::string, SourceChanges>> load();

  // By name, a source's changes, or nothing to forget them. All or none, and synced.
  using Edits = std::map<std::string, std::optional<SourceChanges>>;
  Status save(const Edits& edits);

 private:
  void write_copy(const std::string& key, const std::optional<std::string>& json);

  store::SystemLog& system_;
  FileSystem& files_;
  const std::string folder_;
};

}  // namespace weir::hub
