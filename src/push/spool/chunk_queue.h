#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/file_system.h"
#include "push/parcel.h"

namespace SQLite {
class Database;
}

namespace weir::push {

// A place in a queue: how many entries, records and bytes have ever been put before it.
struct Offset {
  std::uint64_t entry = 0;
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
  bool operator==(const Offset&) const = default;
};

// What a queue holds. The head may lie among the records of its entry.
struct Extent {
  Offset head;
  Offset tail;

  bool empty() const { return head.entry == tail.entry; }
  std::uint64_t records() const { return tail.records - head.records; }
  std::uint64_t bytes() const { return tail.bytes - head.bytes; }
};

struct Entry {
  Offset start;
  std::uint64_t records = 0;
  Time since;  // When its first record was committed or made.
  TimeRange times;
  std::string note;
  std::string content;

  Offset end() const;
};

// A chunk file takes no further entry past either.
struct ChunkLimits {
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
};

// Reads every entry of one file of a queue, and changes nothing.
Status check_chunk_file(const std::string& path);

// Entries in SQLite files called NAME-FIRSTENTRY.db. Its owner keeps the extent, and so decides
// which entries count: one that was written past the tail is overwritten. For one thread at a time.
class ChunkQueue {
 public:
  ChunkQueue(FileSystem& files, std::string folder, std::string name, ChunkLimits limits);
  ChunkQueue(ChunkQueue&&) noexcept;
  ~ChunkQueue();

  Status open();
  // Returns after the sync.
  Status put(const Entry& entry);
  // The first undamaged entry with a number from `first` up to but not including `end`.
  Result<std::optional<Entry>> find(std::uint64_t first, std::uint64_t end);
  // Removes the files that hold nothing of `extent`.
  void trim(const Extent& extent);

 private:
  using Chunks = std::map<std::uint64_t, std::unique_ptr<SQLite::Database>>;

  std::string path_of(std::uint64_t first) const;
  SQLite::Database& database(Chunks::iterator chunk);
  void remove(Chunks::iterator chunk);

  FileSystem& files_;
  const std::string folder_;
  const std::string name_;
  const ChunkLimits limits_;
  Chunks chunks_;  // Only the newest and the one last read are open.
  // Where the newest chunk starts, if this run made it and it may grow.
  std::optional<Offset> growing_;
};

}  // namespace weir::push
