#pragma once

#include <memory>

#include "base/file_system.h"
#include "store/column_codec.h"
#include "store/history/erased_keys.h"
#include "store/history/segment_format.h"

namespace weir::store {

// The sizes at which a segment is cut up. Tests make them tiny.
struct SegmentSizes {
  std::size_t chunk_rows = 4096;
  std::size_t block_chunks = 2048;
  std::size_t page_blocks = 256;
};

// Writes one segment in bounded memory. Streams come in order of number; for each, its erased
// keys first and then its events in key order.
class SegmentWriter {
 public:
  SegmentWriter(std::shared_ptr<File> file, std::uint64_t number, const SegmentSizes& sizes);

  Status add_erased(StreamNumber stream, const ErasedKeys& erased);
  Status add_events(StreamNumber stream, const Rows& rows, std::size_t begin, std::size_t end);
  // Syncs the file, but not its folder.
  Result<SegmentInfo> finish();

 private:
  Status add_rows(Series series, const Rows& rows, std::size_t begin, std::size_t end);
  Status finish_chunk();
  Status finish_block();
  void finish_page();
  Status write_pending();
  std::uint64_t offset() const { return info_.bytes + pending_.size(); }

  std::shared_ptr<File> file_;
  SegmentSizes sizes_;
  SegmentInfo info_;
  Buffer pending_;  // Frames not yet written.

  Series series_ = 0;
  Rows chunk_;
  ColumnEncoder encoder_;
  Buffer head_;
  Buffer body_;

  BlockBuilder block_;
  std::vector<Extent> page_;  // The last is the open block, if there is one.
};

}  // namespace weir::store
