#include "store/backup/verify.h"

#include <filesystem>

#include "base/disk.h"
#include "base/numbers.h"
#include "store/frame.h"
#include "store/log/log_file.h"
#include "store/mirrored_file.h"

namespace weir::store {
namespace {

class Verifier {
 public:
  explicit Verifier(const Contents& contents) : contents_(contents) {}

  std::vector<std::string> run() && {
    for (const StoredFile& file : contents_.files) {
      if (const Status read = check(file); !read.ok()) found_.emplace_back(read.message());
    }
    return std::move(found_);
  }

 private:
  Status check(const StoredFile& file) {
    const std::filesystem::path path = file.path;
    const std::string name = path.filename();
    if (file.path.starts_with("damaged/")) return {};
    if (const auto log = parse_log_name(name)) return check_log(file, *log);
    if (path.parent_path().filename() != "history") return {};
    if (name.ends_with(".seg")) {
      return check_frames(file, parse_integer<std::uint64_t>(path.stem().string()).value_or(0),
                          "some history; a hub rebuilds it if its log still holds those changes");
    }
    if (name.starts_with("manifest") &&
        (name == "manifest" || !contents_.find((path.parent_path() / "manifest").string())))
      check_all_are_there(path.parent_path());
    return check_frames(file, 0, "one of two copies; a hub mends it from the other");
  }

  void report(const StoredFile& file, std::uint64_t begin, std::uint64_t end,
              std::string_view what) {
    found_.push_back(
        begin < end
            ? fmt::format("{} is damaged from byte {} to {}: {}", file.path, begin, end, what)
            : fmt::format("{} is cut short at byte {}: {}", file.path, begin, what));
  }

  Status check_frames(const StoredFile& file, std::uint64_t seed, std::string_view what) {
    const auto handle = WEIR_TRY(open_for_reading(contents_.path_of(file)));
    FrameScanner scanner(*handle, seed, 0, file.bytes);
    std::uint64_t checked = 0;
    while (const std::optional<Frame> frame = WEIR_TRY(scanner.next())) {
      if (frame->offset > checked) report(file, checked, frame->offset, what);
      checked = frame->end;
    }
    if (checked < file.bytes || file.bytes == 0) report(file, checked, file.bytes, what);
    return {};
  }

  Status check_log(const StoredFile& file, LogFile log) {
    const StoredFile* next = &file + 1;
    const std::filesystem::path next_path =
        next == contents_.files.data() + contents_.files.size() ? "" : next->path;
    if (next_path.parent_path() == std::filesystem::path(file.path).parent_path()) {
      if (const auto later = parse_log_name(next_path.filename().string()))
        log.last = later->first - 1;
    }
    log.path = file.path;
    log.bytes = file.bytes;
    const auto handle = WEIR_TRY(open_for_reading(contents_.path_of(file)));
    WEIR_TRY(read_log_header(*handle, log));
    return scan_log_file([&](std::uint64_t begin, std::uint64_t end,
                             std::string_view what) { report(file, begin, end, what); },
                         *handle, log, {log.first, 0},
                         [](LogMark, Time, std::string_view) { return true; });
  }

  void check_all_are_there(const std::filesystem::path& history) {
    const std::optional<Manifest> manifest = peek_manifest(contents_.folder / history);
    if (!manifest) return;
    const auto expect = [&](const std::string& name) {
      const StoredFile* file = contents_.find((history / name).string());
      if (file == nullptr) found_.push_back((history / name).string() + " is missing");
      return file;
    };
    for (const std::uint64_t number : manifest->catalog_files) {
      expect(catalog_name(number));
      expect(catalog_name(number) + std::string(kMirrorSuffix));
    }
    for (const SegmentInfo& segment : manifest->segments) {
      const StoredFile* file = expect(segment_name(segment.number));
      if (file != nullptr && file->bytes < segment.bytes)
        report(*file, file->bytes, file->bytes, fmt::format("it had {} bytes", segment.bytes));
    }
  }

  const Contents& contents_;
  std::vector<std::string> found_;
};

}  // namespace

std::vector<std::string> find_damage(const Contents& contents) { return Verifier(contents).run(); }

std::vector<std::string> find_altered_files(const Contents& backup) {
  std::vector<std::string> found;
  for (const StoredFile& file : backup.files) {
    const Result<std::uint64_t> checksum = read_through(backup.path_of(file), file.bytes);
    if (!checksum.ok()) {
      found.emplace_back(checksum.status().message());
    } else if (*checksum != file.checksum) {
      found.push_back(file.path + " is not as it was when the backup was made");
    }
  }
  return found;
}

}  // namespace weir::store
