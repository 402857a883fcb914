#pragma once

#include <memory>

#include "store/history/segment.h"

namespace weir::store {

enum class Direction { kForward, kBackward };

// Walks the chunks of one segment. It keeps its current block, so visiting streams in order of
// number reads each block once. For one thread at a time.
class SegmentCursor {
 public:
  SegmentCursor(std::shared_ptr<const Segment> segment, bool use_cache)
      : segment_(std::move(segment)), use_cache_(use_cache) {}

  const SegmentInfo& info() const { return segment_->info(); }

  // Moves to the chunk of `target.series` at which a read in that direction from `target.key`
  // begins. If there is none, moves to the nearest chunk in that direction, of any series.
  Status seek(SegmentKey target, Direction direction);
  Status step(Direction direction);

  // Null past either end. Valid until the cursor moves.
  const Chunk* chunk() const { return chunk_; }

 private:
  Status load_page(std::ptrdiff_t index);
  Status load_block(std::ptrdiff_t index);
  // Moves on from an index that may be outside its block, over any damaged blocks.
  Status settle(Direction direction);

  std::shared_ptr<const Segment> segment_;
  bool use_cache_;
  std::ptrdiff_t page_index_ = -1;
  std::ptrdiff_t block_index_ = -1;
  std::ptrdiff_t chunk_index_ = -1;
  std::shared_ptr<const Page> page_;
  std::shared_ptr<const Block> block_;  // Null if `block_index_` is outside the page.
  const Chunk* chunk_ = nullptr;
};

}  // namespace weir::store
