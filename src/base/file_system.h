#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/status.h"

namespace weir {

// An open file. Any thread may read while one thread writes. It stays readable after its name
// has been removed.
class File {
 public:
  virtual ~File() = default;

  // Appends up to `size` bytes to `out`; fewer only at the end of the file.
  virtual Status read(std::uint64_t offset, std::size_t size, Buffer& out) const = 0;
  virtual Result<std::uint64_t> size() const = 0;

  // A change may be lost, whole or in part, until `sync` succeeds. After a failed sync, a later
  // one proves nothing about the bytes written before it.
  virtual Status write(std::uint64_t offset, std::string_view bytes) = 0;
  virtual Status truncate(std::uint64_t size) = 0;
  virtual Status sync() = 0;
};

// Safe to call from any thread. Creating, renaming and removing last only once the folder is
// synced. A missing path is kNotFound, and any other failure kUnavailable.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // Makes an empty file that only its owner can read, replacing any of that name.
  virtual Result<std::shared_ptr<File>> create(const std::string& path) = 0;
  virtual Result<std::shared_ptr<File>> open(const std::string& path) = 0;
  // Keeps other processes out until the result is dropped; kConflict if one got there first.
  virtual Result<std::shared_ptr<File>> lock(const std::string& path) = 0;
  virtual Status rename(const std::string& from, const std::string& to) = 0;
  virtual Status remove(const std::string& path) = 0;

  // Makes the folder and its parents, durably.
  virtual Status make_folder(const std::string& path) = 0;
  virtual Status sync_folder(const std::string& path) = 0;
  // The names in a folder, sorted.
  virtual Result<std::vector<std::string>> list(const std::string& folder) = 0;
  virtual Result<std::uint64_t> free_bytes(const std::string& folder) = 0;
};

FileSystem& real_file_system();

Result<Buffer> read_file(FileSystem& files, const std::string& path);

// Durably replaces a file: a crash leaves the old contents or the new, whole.
Status replace_file(FileSystem& files, const std::string& folder, const std::string& name,
                    std::string_view bytes);

}  // namespace weir
