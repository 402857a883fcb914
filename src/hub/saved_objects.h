#pragma once

#include "store/system_log.h"

namespace weir::hub {

// Keeps the JSON of one kind of object that the API makes. The system log holds it, which makes a
// change to several atomic. Each also has a file in the data folder, for people to read.
class SavedObjects {
 public:
  // `kind` is a word such as "source". The files are in a folder named for its plural.
  SavedObjects(store::SystemLog& system, FileSystem& files, const std::string& data_folder,
               const std::string& kind)
      : system_(system), files_(files), kind_(kind), folder_(data_folder + "/" + kind + "s") {}

  // By folded name. Puts right any file that differs from the log, and says so.
  std::vector<std::pair<std::string, std::string>> load();

  // By name, an object's JSON, or nothing to forget it. All or none, and synced.
  using Edits = std::map<std::string, std::optional<std::string>>;
  Status save(const Edits& edits);

 private:
  void write_copy(const std::string& key, const std::optional<std::string>& json);

  store::SystemLog& system_;
  FileSystem& files_;
  const std::string kind_;
  const std::string folder_;
};

}  // namespace weir::hub
