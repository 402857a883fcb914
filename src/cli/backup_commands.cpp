#include <filesystem>

#include "cli/commands.h"
#include "cli/remote.h"
#include "push/spool/chunk_queue.h"
#include "store/backup/archive.h"
#include "store/backup/verify.h"

namespace weir::cli {
namespace {

struct BackupOptions {
  std::string archive;
  std::string data_folder;
};

using UseContents = std::function<Status(const store::Contents&)>;

std::string megabytes(std::uint64_t bytes) {
  return fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6);
}

std::string data_folder_of(const BackupOptions& options) {
  return std::filesystem::absolute(options.data_folder.empty() ? Remote::usual_data_folder()
                                                               : options.data_folder);
}

// Gives `use` one state of a data folder, whether or not its hub is running.
Status with_still_contents(const std::string& folder, const UseContents& use) {
  std::error_code failure;
  if (!std::filesystem::is_directory(folder + "/system", failure)) {
    return invalid("{} is no data folder that this user may read; name one with --data", folder);
  }
  const auto lock = real_file_system().lock(folder + "/lock");
  if (lock.ok()) return use(WEIR_TRY(store::list_data_folder(folder)));
  if (lock.status().code() != Code::kConflict) return lock.status();

  const Json reply = WEIR_TRY(WEIR_TRY(Remote::of_data_folder(folder).connect())
                                  .call_for_json("POST", "/weir/v1/snapshots"));
  const std::string name = reply["folder"].text();
  WEIR_TRY(reply.status());
  const store::Contents snapshot = WEIR_TRY(store::read_contents(folder + "/" + name));
  Status outcome = use(snapshot);
  // The hub removes one that is left.
  std::filesystem::remove_all(snapshot.folder, failure);
  return outcome;
}

Status back_up(const BackupOptions& options) {
  const std::string folder = data_folder_of(options);
  if (*std::filesystem::relative(std::filesystem::absolute(options.archive), folder).begin() !=
      "..")
    return invalid("{} is inside the data folder; back up to another place", options.archive);
  return with_still_contents(folder, [&](const store::Contents& contents) -> Status {
    const store::BackupReport report =
        WEIR_TRY(store::add_backup(contents, options.archive, SystemClock().now()));
    fmt::print("{} holds {}, of which {} were copied\n", report.folder, megabytes(report.bytes),
               megabytes(report.copied_bytes));
    return {};
  });
}

Status restore(const BackupOptions& options) {
  const store::Contents backup = WEIR_TRY(store::open_backup(options.archive));
  WEIR_TRY(store::restore_backup(backup, options.data_folder));
  fmt::print("{} is restored to {}\n", backup.folder, options.data_folder);
  return {};
}

Status print_damage(const store::Contents& contents, std::vector<std::string> found) {
  std::ranges::move(store::find_damage(contents), std::back_inserter(found));
  std::uint64_t bytes = 0;
  for (const store::StoredFile& file : contents.files) {
    bytes += file.bytes;
    if (!file.path.starts_with("jobs/") || !file.path.ends_with(".db")) continue;
    const Status checked = push::check_chunk_file(contents.path_of(file)).with_context(file.path);
    if (!checked.ok()) found.emplace_back(checked.message());
  }
  for (const std::string& place : found) fmt::print("{}\n", place);
  if (!found.empty()) return error(Code::kDamaged, "{} damaged place(s) were found", found.size());
  fmt::print("{} files of {} are whole\n", contents.files.size(), megabytes(bytes));
  return {};
}

Status verify(const BackupOptions& options) {
  if (options.archive.empty()) {
    return with_still_contents(data_folder_of(options), [](const store::Contents& contents) {
      return print_damage(contents, {});
    });
  }
  if (!options.data_folder.empty()) return invalid("name a backup or --data, not both");
  const store::Contents backup =
      WEIR_TRY(store::open_backup(options.archive).with_context("for a data folder, use --data"));
  return print_damage(backup, store::find_altered_files(backup));
}

}  // namespace

void add_backup_commands(const Command& weir) {
  constexpr const char* kDataHelp = "The data folder; default weir-data, or else /var/lib/weir";
  constexpr const char* kBackupHelp = "A backup, or a folder of them for its newest";
  auto& options = weir.keep<BackupOptions>();
  weir.add("backup", "Copy what has changed in the data folder, also while the hub runs",
           "weir backup /mnt/backups --data /var/lib/weir")
      .required("FOLDER", options.archive, "Holds the backups")
      .option("--data DIR", options.data_folder, kDataHelp)
      .run([&options] { return back_up(options); });
  weir.add("restore", "Make a data folder from a backup",
           "weir restore /mnt/backups --data /var/lib/weir")
      .required("BACKUP", options.archive, kBackupHelp)
      .required("--data DIR", options.data_folder, "An empty or new folder")
      .run([&options] { return restore(options); });
  weir.add("verify", "Check every checksum of a data folder or backup",
           "weir verify --data /var/lib/weir")
      .option("BACKUP", options.archive, kBackupHelp)
      .option("--data DIR", options.data_folder, kDataHelp)
      .run([&options] { return verify(options); });
}

}  // namespace weir::cli
