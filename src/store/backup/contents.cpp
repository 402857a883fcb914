#include "store/backup/contents.h"

#include <filesystem>

#include "base/compression.h"
#include "base/disk.h"
#include "base/hash.h"
#include "base/input.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/json_reader.h"
#include "model/json_writer.h"
#include "store/frame.h"
#include "store/mirrored_file.h"

namespace weir::store {
namespace {

// Part of the format, since each piece's hash seeds the next.
constexpr std::uint64_t kChecksumPieceBytes = limits::kMiB;

Result<Manifest> read_manifest_copy(const std::string& path) {
  const auto file = WEIR_TRY(open_for_reading(path));
  FrameScanner scanner(*file, 0, 0, WEIR_TRY(file->size()));
  const std::optional<Frame> frame = WEIR_TRY(scanner.next());
  if (!frame) return Status(Code::kDamaged, "it is damaged");
  Buffer plain;
  WEIR_TRY(decompress(WEIR_TRY(read_header(frame->payload, path)), plain));
  return decode_manifest(plain.view());
}

// One that is still being written, or that a merge has replaced.
bool is_unlisted_segment(const std::string& name, const std::optional<Manifest>& manifest) {
  return manifest && name.ends_with(".seg") &&
         std::ranges::none_of(manifest->segments, [&](const SegmentInfo& segment) {
           return segment_name(segment.number) == name;
         });
}

void add_files_under(const std::filesystem::path& relative, Contents& contents) {
  const std::filesystem::path folder = contents.folder / relative;
  const auto manifest = relative.filename() == "history" ? peek_manifest(folder) : std::nullopt;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (relative.empty() && (name == "lock" || name == "address" || name == "lost+found" ||
                             name.starts_with(kSnapshotPrefix))) {
      continue;
    }
    if (entry.is_directory()) add_files_under(relative / name, contents);
    if (!entry.is_regular_file() || name.ends_with(".new") || is_unlisted_segment(name, manifest))
      continue;
    // SQLite changes a file only while it has a write-ahead log.
    const bool changes_in_place =
        name.ends_with("-wal") || std::filesystem::exists(entry.path().string() + "-wal");
    contents.files.push_back(
        {relative / name, entry.file_size(),
         changes_in_place ? 0 : entry.last_write_time().time_since_epoch().count()});
  }
}

}  // namespace

const StoredFile* Contents::find(std::string_view path) const {
  const auto found = std::ranges::lower_bound(files, path, {}, &StoredFile::path);
  return found != files.end() && found->path == path ? &*found : nullptr;
}

std::optional<Manifest> peek_manifest(const std::string& history_folder) {
  for (const std::string_view suffix : {std::string_view(), kMirrorSuffix}) {
    Result<Manifest> manifest =
        read_manifest_copy(fmt::format("{}/manifest{}", history_folder, suffix));
    if (manifest.ok()) return *std::move(manifest);
  }
  return std::nullopt;
}

Result<Contents> list_data_folder(const std::string& folder) try {
  Contents contents{folder};
  add_files_under({}, contents);
  std::ranges::sort(contents.files, {}, &StoredFile::path);
  return contents;
} catch (const std::filesystem::filesystem_error& failure) {
  return error(Code::kUnavailable, "cannot read {}: {}", failure.path1().string(),
               failure.code().message());
}

Status write_contents(const Contents& contents) {
  Buffer text;
  JsonWriter json(text);
  json.begin_object().member("version", kFormatVersion).key("files").begin_array();
  for (const StoredFile& file : contents.files) {
    json.begin_object().member("path", file.path).member("bytes", file.bytes);
    json.member("modified", file.modified)
        .member("checksum", fmt::format("{:016x}", file.checksum));
    json.end_object();
  }
  json.end_array().end_object();
  return replace_file(real_file_system(), contents.folder, std::string(kContentsName), text.view());
}

Result<Contents> read_contents(const std::string& folder) {
  const std::string path = fmt::format("{}/{}", folder, kContentsName);
  const Json json = Json::parse(WEIR_TRY(read_input(path)));
  if (json["version"].integer() > static_cast<std::int64_t>(kFormatVersion))
    return invalid("{} is from a newer Weir; upgrade this one", path);
  Contents contents{folder};
  for (const Json& file : json["files"].items()) {
    const std::filesystem::path name = file["path"].text();
    if (name.is_absolute() || std::ranges::count(name, "..") > 0)
      file["path"].fail("it leads out of the folder");
    contents.files.push_back(
        {name, static_cast<std::uint64_t>(file["bytes"].integer()), file["modified"].integer(),
         parse_integer<std::uint64_t>(file["checksum"].text(), 16).value_or(0)});
  }
  WEIR_TRY(json.status().with_context(path));
  return contents;
}

Result<std::uint64_t> read_through(const std::string& path, std::uint64_t bytes, File* copy) {
  const auto file = WEIR_TRY(open_for_reading(path));
  std::uint64_t checksum = 0;
  Buffer piece;
  for (std::uint64_t done = 0; done < bytes; done += piece.size()) {
    piece.clear();
    WEIR_TRY(file->read(done, std::min(kChecksumPieceBytes, bytes - done), piece));
    if (piece.empty()) return error(Code::kDamaged, "{} ends at byte {} of {}", path, done, bytes);
    checksum = hash_bytes(piece.view(), checksum);
    if (copy != nullptr) WEIR_TRY(copy->write(done, piece.view()));
  }
  if (copy != nullptr) WEIR_TRY(copy->sync());
  return checksum;
}

}  // namespace weir::store
