#include "push/spool/chunk_queue.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <filesystem>

#include "base/crypto.h"
#include "base/disk.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/logging.h"
#include "base/numbers.h"

namespace weir::push {
namespace {

// What an entry costs on disk beside its content.
constexpr std::uint64_t kEntryOverheadBytes = 128;
// An emptied chunk smaller than this is kept, since making a file costs several syncs.
constexpr std::uint64_t kReusedChunkBytes = 256 * limits::kKiB;
constexpr int kChunkFormat = 1;

constexpr const char* kChunkSchema = R"(
  CREATE TABLE batch(number INTEGER PRIMARY KEY, records_before INTEGER, bytes_before INTEGER,
                     records INTEGER, since INTEGER, first_time INTEGER, last_time INTEGER,
                     note TEXT, checksum INTEGER, content BLOB))";

std::int64_t checksum_of(const Entry& entry) {
  Buffer facts;
  for (const std::uint64_t fact :
       {entry.start.entry, entry.start.records, entry.start.bytes, entry.records}) {
    put_varint(facts, fact);
  }
  return static_cast<std::int64_t>(hash_bytes(entry.content, hash_bytes(facts.view())));
}

Entry entry_in(const SQLite::Statement& row) {
  const auto count = [&](int column) {
    return static_cast<std::uint64_t>(row.getColumn(column).getInt64());
  };
  const auto time = [&](int column) { return time_at(row.getColumn(column).getInt64()); };
  return {{count(0), count(1), count(2)},
          count(3),
          time(4),
          {time(5), time(6)},
          row.getColumn(7).getString(),
          row.getColumn(9).getString()};
}

// As against a disk that fails for now. A file that was cut to nothing lacks the table.
bool is_damage(const SQLite::Exception& failure) {
  const int code = failure.getErrorCode();
  return code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
}

}  // namespace

Status check_chunk_file(const std::string& path) {
  // On a copy, since SQLite writes to a file that it recovers.
  const std::filesystem::path scratch =
      std::filesystem::temp_directory_path() / ("weir-" + random_guid());
  WEIR_TRY(real_file_system().make_folder(scratch));
  Status outcome;
  try {
    std::filesystem::copy_file(path, scratch / "chunk");
    if (std::filesystem::exists(path + "-wal"))
      std::filesystem::copy_file(path + "-wal", scratch / "chunk-wal");
    SQLite::Database file((scratch / "chunk").string(), SQLite::OPEN_READWRITE);
    // A kill can leave a file that has no table yet.
    SQLite::Statement rows(file,
                           file.tableExists("batch") ? "SELECT * FROM batch" : "SELECT 1 WHERE 0");
    while (outcome.ok() && rows.executeStep()) {
      const Entry entry = entry_in(rows);
      if (checksum_of(entry) == rows.getColumn(8).getInt64()) continue;
      outcome = error(Code::kDamaged, "entry {} is damaged, with {} record(s) of a backlog",
                      entry.start.entry, entry.records);
    }
  } catch (const std::runtime_error& failure) {
    outcome = error(Code::kDamaged, "it cannot be read: {}", failure.what());
  }
  std::error_code ignored;
  std::filesystem::remove_all(scratch, ignored);
  return outcome;
}

Offset Entry::end() const {
  return {start.entry + 1, start.records + records,
          start.bytes + content.size() + note.size() + kEntryOverheadBytes};
}

ChunkQueue::ChunkQueue(FileSystem& files, std::string folder, std::string name, ChunkLimits limits)
    : files_(files), folder_(std::move(folder)), name_(std::move(name) + "-"), limits_(limits) {}
ChunkQueue::ChunkQueue(ChunkQueue&&) noexcept = default;
ChunkQueue::~ChunkQueue() {
  const DiskChange closing;
  chunks_.clear();
}

std::string ChunkQueue::path_of(std::uint64_t first) const {
  return fmt::format("{}/{}{:012}.db", folder_, name_, first);
}

Status ChunkQueue::open() {
  const Result<std::vector<std::string>> names = files_.list(folder_);
  if (!names.ok()) return names.status().code() == Code::kNotFound ? Status() : names.status();
  for (std::string_view name : *names) {
    if (!name.starts_with(name_) || !name.ends_with(".db")) continue;
    name = name.substr(name_.size(), name.rfind('.') - name_.size());
    if (const auto first = parse_integer<std::uint64_t>(name)) chunks_[*first];
  }
  return {};
}

SQLite::Database& ChunkQueue::database(Chunks::iterator chunk) {
  if (chunk->second) return *chunk->second;
  for (auto& [first, open] : chunks_) {
    if (!growing_ || first != growing_->entry) open.reset();
  }
  auto opened = std::make_unique<SQLite::Database>(path_of(chunk->first), SQLite::OPEN_READWRITE);
  // Exclusive, so that the write-ahead log needs no shared memory.
  opened->exec(
      "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
      "PRAGMA wal_autocheckpoint=256; PRAGMA cache_size=-256");
  chunk->second = std::move(opened);
  return *chunk->second;
}

void ChunkQueue::remove(Chunks::iterator chunk) {
  const DiskChange change;
  const std::string path = path_of(chunk->first);
  if (growing_ && growing_->entry == chunk->first) growing_.reset();
  chunks_.erase(chunk);
  // What cannot be removed now is found again at the next start.
  for (const char* suffix : {"-wal", ""}) static_cast<void>(files_.remove(path + suffix));
}

Status ChunkQueue::put(const Entry& entry) {
  const DiskChange change;
  while (!chunks_.empty() && chunks_.rbegin()->first >= entry.start.entry) {
    remove(std::prev(chunks_.end()));
  }
  const Offset end = entry.end();
  try {
    if (!growing_ || end.records - growing_->records > limits_.records ||
        end.bytes - growing_->bytes > limits_.bytes) {
      growing_.reset();
      WEIR_TRY(files_.make_folder(folder_));
      WEIR_TRY(files_.create(path_of(entry.start.entry)));
      database(chunks_.try_emplace(entry.start.entry).first)
          .exec(
              fmt::format("BEGIN; PRAGMA user_version={}; {}; COMMIT", kChunkFormat, kChunkSchema));
      WEIR_TRY(files_.sync_folder(folder_));
      growing_ = entry.start;
    }
    SQLite::Statement insert(database(std::prev(chunks_.end())),
                             "INSERT OR REPLACE INTO batch VALUES(?,?,?,?,?,?,?,?,?,?)");
    int column = 0;
    for (const std::uint64_t count :
         {entry.start.entry, entry.start.records, entry.start.bytes, entry.records}) {
      insert.bind(++column, static_cast<std::int64_t>(count));
    }
    for (const Time time : {entry.since, entry.times.first, entry.times.last}) {
      insert.bind(++column, ticks_of(time));
    }
    insert.bindNoCopy(++column, entry.note);
    insert.bind(++column, checksum_of(entry));
    insert.bindNoCopy(++column, entry.content.data(), static_cast<int>(entry.content.size()));
    insert.exec();
  } catch (const SQLite::Exception& failure) {
    growing_.reset();
    return error(Code::kUnavailable, "cannot write the backlog in {}: {}", folder_, failure.what());
  }
  return {};
}

Result<std::optional<Entry>> ChunkQueue::find(std::uint64_t first, std::uint64_t end) {
  const DiskChange change;
  auto chunk = chunks_.upper_bound(first);
  if (chunk != chunks_.begin()) --chunk;
  for (; chunk != chunks_.end() && chunk->first < end; ++chunk) {
    const auto next = std::next(chunk);
    try {
      SQLite::Database& file = database(chunk);
      if (file.execAndGet("PRAGMA user_version").getInt() > kChunkFormat) {
        return error(Code::kUnavailable, "{} is from a newer Weir", path_of(chunk->first));
      }
      SQLite::Statement rows(
          file, "SELECT * FROM batch WHERE number >= ? AND number < ? ORDER BY number");
      rows.bind(1, static_cast<std::int64_t>(first));
      rows.bind(
          2, static_cast<std::int64_t>(next == chunks_.end() ? end : std::min(end, next->first)));
      while (rows.executeStep()) {
        Entry entry = entry_in(rows);
        if (checksum_of(entry) == rows.getColumn(8).getInt64())
          return std::optional(std::move(entry));
      }
    } catch (const SQLite::Exception& failure) {
      const std::string path = path_of(chunk->first);
      if (!is_damage(failure) && files_.open(path).status().code() != Code::kNotFound) {
        return error(Code::kUnavailable, "cannot read {}: {}", path, failure.what());
      }
      if (next == chunks_.end()) growing_.reset();
    }
  }
  return std::optional<Entry>();
}

void ChunkQueue::trim(const Extent& extent) {
  while (chunks_.size() > 1 && std::next(chunks_.begin())->first <= extent.head.entry) {
    remove(chunks_.begin());
  }
  const bool is_reusable = growing_ && extent.tail.bytes - growing_->bytes < kReusedChunkBytes;
  while (extent.empty() && !is_reusable && !chunks_.empty()) remove(chunks_.begin());
}

}  // namespace weir::push
