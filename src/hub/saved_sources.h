#pragma once

#include "hub/saved_objects.h"
#include "hub/source_changes.h"

namespace weir::hub {

// Keeps what the API has done to sources, as SavedObjects does.
class SavedSources {
 public:
  SavedSources(store::SystemLog& system, FileSystem& files, const std::string& data_folder)
      : objects_(system, files, data_folder, "source") {}

  Result<std::map<std::string, SourceChanges>> load();

  using Edits = std::map<std::string, std::optional<SourceChanges>>;
  Status save(const Edits& edits);

 private:
  SavedObjects objects_;
};

}  // namespace weir::hub
