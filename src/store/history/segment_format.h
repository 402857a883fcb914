#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/status.h"
#include "model/batch.h"

// A segment is an immutable file of many streams' history. Rows lie in chunks, chunks in
// compressed blocks, and an index page follows each run of blocks. Only the list of pages, which
// the manifest holds, stays in memory.
namespace weir::store {

// Each stream has two series: the keys that it erases from older segments, then its events.
using Series = std::uint64_t;
constexpr Series erased_series(StreamNumber stream) { return Series{index_of(stream)} * 2; }
constexpr Series event_series(StreamNumber stream) { return erased_series(stream) + 1; }
constexpr StreamNumber stream_of(Series series) { return static_cast<StreamNumber>(series / 2); }

inline constexpr std::uint64_t kBlockTag = 1;
inline constexpr std::uint64_t kPageTag = 2;

// Everything in a segment is sorted by this.
struct SegmentKey {
  Series series = 0;
  KeyView key;
  auto operator<=>(const SegmentKey&) const = default;
};

// A range of the file, and the first row in it.
struct Extent {
  Series series = 0;
  Key key;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  Series last_series = 0;

  SegmentKey start() const { return {series, key}; }
};

void put_extent(Buffer& out, const Extent& extent);
Extent read_extent(ByteReader& reader);

struct PageInfo {
  Extent blocks;               // The page's own frame follows them.
  std::uint64_t page_end = 0;  // Where that frame ends.
};

// The commits after sequence `after`, up to `last`.
struct CommitRange {
  std::uint64_t after = 0;
  std::uint64_t last = 0;
};

struct SegmentInfo {
  std::uint64_t number = 0;  // Names the file and seeds its checksums.
  std::uint64_t bytes = 0;
  // The words of all its keys lie within these, so most reads of recent times skip old segments.
  std::int64_t lowest_word = INT64_MAX;
  std::int64_t highest_word = INT64_MIN;
  bool erases = false;
  CommitRange commits;  // Those that it is made of.
  std::vector<PageInfo> pages;
};

std::string segment_name(std::uint64_t number);

// Up to a few thousand rows of one series, still encoded.
struct Chunk {
  SegmentKey start;
  std::string_view head;
  std::string_view body;
};

// A decompressed block. Its chunks point into it.
struct Block {
  Buffer directory;
  Buffer bodies;
  std::vector<Chunk> chunks;
};

// Collects chunks, in order, into the payload of a block's frame.
class BlockBuilder {
 public:
  void add(SegmentKey start, std::string_view head, std::string_view body);
  std::size_t chunks() const { return chunks_; }
  bool full() const;
  // Leaves the builder empty.
  Buffer finish();

 private:
  Buffer directory_;
  Buffer bodies_;
  std::size_t chunks_ = 0;
  Series previous_ = 0;
};

Result<Block> decode_block(std::string_view payload);

}  // namespace weir::store
