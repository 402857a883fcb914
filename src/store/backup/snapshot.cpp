#include "store/backup/snapshot.h"

#include <filesystem>

#include "base/crypto.h"
#include "base/disk.h"

namespace weir::store {
namespace {

Status link_or_copy_all(const Contents& from, const std::filesystem::path& to) try {
  for (const StoredFile& file : from.files) {
    std::filesystem::create_directories((to / file.path).parent_path());
    if (file.modified == 0) {
      std::filesystem::copy_file(from.path_of(file), to / file.path);
    } else {
      std::filesystem::create_hard_link(from.path_of(file), to / file.path);
    }
  }
  return {};
} catch (const std::filesystem::filesystem_error& failure) {
  return error(Code::kUnavailable, "cannot put {} into a snapshot: {}", failure.path1().string(),
               failure.code().message());
}

}  // namespace

Result<std::string> take_snapshot(const std::string& data_folder) {
  std::string name = std::string(kSnapshotPrefix) + random_guid();
  Contents snapshot{data_folder + "/" + name};
  WEIR_TRY(real_file_system().make_folder(snapshot.folder));
  Status status = while_disk_is_still([&]() -> Status {
    const Contents now = WEIR_TRY(list_data_folder(data_folder));
    snapshot.files = now.files;
    return link_or_copy_all(now, snapshot.folder);
  });
  if (status.ok()) status = write_contents(snapshot);
  if (status.ok()) return name;
  std::error_code ignored;
  std::filesystem::remove_all(snapshot.folder, ignored);
  return status;
}

void remove_snapshots(const std::string& data_folder, Ticks age) {
  const auto made_before = std::filesystem::file_time_type::clock::now() - age;
  // One that cannot be removed now is met again next time.
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(data_folder, ignored)) {
    if (entry.path().filename().string().starts_with(kSnapshotPrefix) &&
        entry.last_write_time(ignored) <= made_before) {
      std::filesystem::remove_all(entry.path(), ignored);
    }
  }
}

}  // namespace weir::store
