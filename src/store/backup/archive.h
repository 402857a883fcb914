#pragma once

#include "store/backup/contents.h"

// An archive is a folder of backups, each named by its time. A backup is a whole data folder with
// a list of its contents, and shares unchanged files with the one before by hard links.
namespace weir::store {

struct BackupReport {
  std::string folder;
  std::uint64_t bytes = 0;
  std::uint64_t copied_bytes = 0;
};

// The backup appears whole, once it is synced, or not at all.
Result<BackupReport> add_backup(const Contents& source, const std::string& archive, Time now);

// `path` is a backup, or an archive, whose newest is meant. kNotFound if it is neither.
Result<Contents> open_backup(const std::string& path);

// `data_folder` must be empty or missing. No hub starts on it until all has arrived and passed its
// checksum.
Status restore_backup(const Contents& backup, const std::string& data_folder);

}  // namespace weir::store
