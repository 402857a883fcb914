#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file_system.h"
#include "store/manifest.h"

namespace weir::store {

// Lists a snapshot or a backup. No hub starts on a folder that has it.
inline constexpr std::string_view kContentsName = "backup.json";
inline constexpr std::string_view kSnapshotPrefix = "snapshot-";

struct StoredFile {
  std::string path;         // Within the folder.
  std::uint64_t bytes = 0;  // A linked log may have grown since, and only this much counts.
  // In nanoseconds. Zero for a file that changes in place, where this says too little.
  std::int64_t modified = 0;
  std::uint64_t checksum = 0;  // Only in a backup.
};

// The files of one state of a data folder, sorted by path.
struct Contents {
  std::string folder;
  std::vector<StoredFile> files;

  std::string path_of(const StoredFile& file) const { return folder + "/" + file.path; }
  const StoredFile* find(std::string_view path) const;
};

// Of a data folder in which nothing changes. Leaves out what a hub does not need to start.
Result<Contents> list_data_folder(const std::string& folder);

Status write_contents(const Contents& contents);
Result<Contents> read_contents(const std::string& folder);

// From the first of its two copies that is whole.
std::optional<Manifest> peek_manifest(const std::string& history_folder);

// Reads the file, and returns its checksum. With `copy`, also writes it there and syncs that.
Result<std::uint64_t> read_through(const std::string& path, std::uint64_t bytes,
                                   File* copy = nullptr);

}  // namespace weir::store
