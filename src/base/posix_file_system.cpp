#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/disk.h"

namespace weir {
namespace {

Status failure(std::string_view action, const std::string& path,
               std::error_code cause = {errno, std::generic_category()}) {
  const bool missing = cause == std::errc::no_such_file_or_directory;
  return error(missing ? Code::kNotFound : Code::kUnavailable, "cannot {} {}: {}", action, path,
               cause.message());
}

class PosixFile final : public File {
 public:
  static Result<std::shared_ptr<PosixFile>> open(const std::string& path, int flags) {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) return failure("open", path);
    return std::make_shared<PosixFile>(descriptor, path);
  }

  PosixFile(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}
  PosixFile(const PosixFile&) = delete;
  ~PosixFile() override { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

  Status read(std::uint64_t offset, std::size_t size, Buffer& out) const override {
    while (size > 0) {
      char* room = out.room(size);
      const ssize_t count = ::pread(descriptor_, room, size, static_cast<off_t>(offset));
      if (count < 0) return failure("read", path_);
      if (count == 0) break;
      out.extend_to(room + count);
      offset += count;
      size -= count;
    }
    return {};
  }

  Result<std::uint64_t> size() const override {
    struct stat facts{};
    if (::fstat(descriptor_, &facts) != 0) return failure("measure", path_);
    return static_cast<std::uint64_t>(facts.st_size);
  }

  Status write(std::uint64_t offset, std::string_view bytes) override {
    const DiskChange change;
    while (!bytes.empty()) {
      const ssize_t count =
          ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (count < 0) return failure("write", path_);
      offset += count;
      bytes.remove_prefix(count);
    }
    return {};
  }

  Status truncate(std::uint64_t size) override {
    const DiskChange change;
    return ::ftruncate(descriptor_, static_cast<off_t>(size)) == 0 ? Status()
                                                                   : failure("truncate", path_);
  }

  Status sync() override {
    return ::fdatasync(descriptor_) == 0 ? Status() : failure("sync", path_);
  }

 private:
  int descriptor_;
  std::string path_;
};

class PosixFileSystem final : public FileSystem {
 public:
  Result<std::shared_ptr<File>> create(const std::string& path) override {
    const DiskChange change;
    return WEIR_TRY(PosixFile::open(path, O_RDWR | O_CREAT | O_TRUNC));
  }

  Result<std::shared_ptr<File>> open(const std::string& path) override {
    return WEIR_TRY(PosixFile::open(path, O_RDWR));
  }

  Result<std::shared_ptr<File>> lock(const std::string& path) override {
    auto file = WEIR_TRY(PosixFile::open(path, O_RDWR | O_CREAT));
    if (::flock(file->descriptor(), LOCK_EX | LOCK_NB) == 0) return file;
    if (errno == EWOULDBLOCK) return error(Code::kConflict, "{} is locked", path);
    return failure("lock", path);
  }

  Status rename(const std::string& from, const std::string& to) override {
    const DiskChange change;
    return ::rename(from.c_str(), to.c_str()) == 0 ? Status() : failure("rename", from);
  }

  Status remove(const std::string& path) override {
    const DiskChange change;
    return ::unlink(path.c_str()) == 0 ? Status() : failure("remove", path);
  }

  Status make_folder(const std::string& path) override {
    std::error_code cause;
    const std::filesystem::path folder = std::filesystem::absolute(path, cause);
    if (cause) return failure("find", path, cause);
    if (std::filesystem::is_directory(folder, cause)) return {};
    const std::string parent = folder.parent_path();
    WEIR_TRY(make_folder(parent));
    if (::mkdir(path.c_str(), S_IRWXU) != 0 && !std::filesystem::is_directory(folder, cause)) {
      return failure("make the folder", path);
    }
    return sync_folder(parent);
  }

  Status sync_folder(const std::string& path) override {
    const auto folder = WEIR_TRY(PosixFile::open(path, O_RDONLY | O_DIRECTORY));
    return ::fsync(folder->descriptor()) == 0 ? Status() : failure("sync", path);
  }

  Result<std::vector<std::string>> list(const std::string& folder) override {
    std::error_code cause;
    std::vector<std::string> names;
    for (std::filesystem::directory_iterator entry(folder, cause), end; !cause && entry != end;
         entry.increment(cause)) {
      names.push_back(entry->path().filename());
    }
    if (cause) return failure("list", folder, cause);
    std::ranges::sort(names);
    return names;
  }

  Result<std::uint64_t> free_bytes(const std::string& folder) override {
    std::error_code cause;
    const std::filesystem::space_info space = std::filesystem::space(folder, cause);
    if (cause) return failure("measure the free space of", folder, cause);
    return space.available;
  }
};

}  // namespace

Result<std::shared_ptr<File>> open_for_reading(const std::string& path) {
  return WEIR_TRY(PosixFile::open(path, O_RDONLY));
}

FileSystem& real_file_system() {
  static PosixFileSystem files;
  return files;
}

}  // namespace weir
