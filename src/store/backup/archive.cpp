#include "store/backup/archive.h"

#include <filesystem>
#include <set>

#include "base/text.h"

namespace weir::store {
namespace {

constexpr const char* kUnfinishedBackup = "unfinished";

bool is_backup(const std::filesystem::path& folder) {
  std::error_code unreadable;
  return std::filesystem::exists(folder / kContentsName, unreadable);
}

// Makes the folders that the files go into, and returns them.
Result<std::set<std::string>> make_folders_for(const Contents& contents) {
  std::set<std::string> folders;
  for (const StoredFile& file : contents.files) {
    const auto [folder, is_new] =
        folders.insert(std::filesystem::path(contents.path_of(file)).parent_path());
    if (is_new) WEIR_TRY(real_file_system().make_folder(*folder));
  }
  return folders;
}

Result<std::uint64_t> copy_stored_file(const Contents& from, const Contents& to,
                                       const StoredFile& file) {
  const auto copy = WEIR_TRY(real_file_system().create(to.path_of(file)));
  return read_through(from.path_of(file), file.bytes, copy.get());
}

// The earlier copy, if the file has not changed and this disk has hard links.
const StoredFile* link_to_earlier(const Contents& earlier, const Contents& to,
                                  const StoredFile& file) {
  const StoredFile* same = earlier.find(file.path);
  if (same == nullptr || file.modified == 0 || same->modified != file.modified ||
      same->bytes != file.bytes)
    return nullptr;
  std::error_code failure;
  if (std::filesystem::file_size(earlier.path_of(file), failure) != file.bytes) return nullptr;
  std::filesystem::create_hard_link(earlier.path_of(file), to.path_of(file), failure);
  return failure ? nullptr : same;
}

}  // namespace

Result<Contents> open_backup(const std::string& path) {
  if (is_backup(path)) return read_contents(path);
  const std::vector<std::string> names = WEIR_TRY(real_file_system().list(path));
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    const std::string folder = std::filesystem::path(path) / *name;
    if (is_digit(name->front()) && is_backup(folder)) return read_contents(folder);
  }
  return error(Code::kNotFound, "{} holds no backup", path);
}

Result<BackupReport> add_backup(const Contents& source, const std::string& archive, Time now) {
  FileSystem& files = real_file_system();
  if (is_backup(archive)) return invalid("{} is a backup; name the folder that holds it", archive);
  WEIR_TRY(files.make_folder(archive));
  const auto lock =
      WEIR_TRY(files.lock(archive + "/lock").with_context("another backup is under way"));
  const Result<Contents> earlier = open_backup(archive);

  Contents backup{std::filesystem::path(archive) / kUnfinishedBackup, source.files};
  std::error_code failure;
  std::filesystem::remove_all(backup.folder, failure);
  if (failure)
    return error(Code::kUnavailable, "cannot remove {}: {}", backup.folder, failure.message());
  WEIR_TRY(files.make_folder(backup.folder));
  const std::set<std::string> folders = WEIR_TRY(make_folders_for(backup));

  // Without colons, which some disks refuse.
  std::string name = format_time(std::chrono::floor<std::chrono::seconds>(now)).substr(0, 19);
  std::ranges::replace(name, ':', '-');
  const auto milliseconds =
      std::chrono::floor<std::chrono::milliseconds>(now - kUnixEpoch).count() % 1000;
  BackupReport report{std::filesystem::path(archive) /
                      fmt::format("{}.{:03}Z", name, milliseconds)};
  for (StoredFile& file : backup.files) {
    const StoredFile* linked = earlier.ok() ? link_to_earlier(*earlier, backup, file) : nullptr;
    file.checksum =
        linked != nullptr ? linked->checksum : WEIR_TRY(copy_stored_file(source, backup, file));
    report.bytes += file.bytes;
    report.copied_bytes += linked != nullptr ? 0 : file.bytes;
  }
  for (const std::string& folder : folders) WEIR_TRY(files.sync_folder(folder));
  WEIR_TRY(write_contents(backup));
  WEIR_TRY(files.rename(backup.folder, report.folder));
  WEIR_TRY(files.sync_folder(archive));
  return report;
}

Status restore_backup(const Contents& backup, const std::string& data_folder) {
  FileSystem& files = real_file_system();
  WEIR_TRY(files.make_folder(data_folder));
  std::vector<std::string> present = WEIR_TRY(files.list(data_folder));
  std::erase(present, "lost+found");
  if (!present.empty()) {
    return error(Code::kConflict,
                 "{} is not empty; move what it holds away, or restore to another folder",
                 data_folder);
  }
  const Contents restored{data_folder, backup.files};
  WEIR_TRY(write_contents(restored));
  const std::set<std::string> folders = WEIR_TRY(make_folders_for(restored));
  for (const StoredFile& file : backup.files) {
    if (WEIR_TRY(copy_stored_file(backup, restored, file)) == file.checksum) continue;
    return error(Code::kDamaged, "{} is damaged; empty {}, and restore another backup",
                 backup.path_of(file), data_folder);
  }
  for (const std::string& folder : folders) WEIR_TRY(files.sync_folder(folder));
  WEIR_TRY(files.remove(fmt::format("{}/{}", data_folder, kContentsName)));
  return files.sync_folder(data_folder);
}

}  // namespace weir::store
