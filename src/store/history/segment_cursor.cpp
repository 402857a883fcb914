#include "store/history/segment_cursor.h"

#include <algorithm>

namespace weir::store {
namespace {

// The index of the last item that starts at or before `target`, or -1.
template <typename Item, typename StartOf>
std::ptrdiff_t last_not_after(const std::vector<Item>& items, SegmentKey target, StartOf start_of) {
  return std::ranges::upper_bound(items, target, {}, start_of) - items.begin() - 1;
}

}  // namespace

Status SegmentCursor::load_page(std::ptrdiff_t index) {
  if (index == page_index_) return {};
  page_ = WEIR_TRY(segment_->load_page(index));
  page_index_ = index;
  block_ = nullptr;
  return {};
}

Status SegmentCursor::load_block(std::ptrdiff_t index) {
  if (block_ && index == block_index_) return {};
  block_ = nullptr;
  block_index_ = index;
  if (index >= 0 && index < std::ssize(*page_)) {
    block_ = WEIR_TRY(segment_->load_block((*page_)[index], use_cache_));
  }
  return {};
}

Status SegmentCursor::seek(SegmentKey target, Direction direction) {
  chunk_ = nullptr;
  if (info().pages.empty()) return {};
  const auto page_start = [](const PageInfo& page) { return page.blocks.start(); };
  WEIR_TRY(
      load_page(std::max<std::ptrdiff_t>(0, last_not_after(info().pages, target, page_start))));
  WEIR_TRY(load_block(last_not_after(*page_, target, &Extent::start)));
  chunk_index_ = block_ ? last_not_after(block_->chunks, target, &Chunk::start) : -1;

  if (direction == Direction::kForward &&
      (chunk_index_ < 0 || block_->chunks[chunk_index_].start.series != target.series)) {
    ++chunk_index_;
  }
  return settle(direction);
}

Status SegmentCursor::step(Direction direction) {
  chunk_index_ += direction == Direction::kForward ? 1 : -1;
  return settle(direction);
}

Status SegmentCursor::settle(Direction direction) {
  const bool forward = direction == Direction::kForward;
  const std::ptrdiff_t one = forward ? 1 : -1;
  const auto is_within = [](std::ptrdiff_t index, const auto& items) {
    return index >= 0 && index < std::ssize(items);
  };
  const auto entry_index = [&](const auto& items) { return forward ? 0 : std::ssize(items) - 1; };

  chunk_ = nullptr;
  while (!block_ || !is_within(chunk_index_, block_->chunks)) {
    if (is_within(block_index_ + one, *page_)) {
      WEIR_TRY(load_block(block_index_ + one));
    } else if (is_within(page_index_ + one, info().pages)) {
      WEIR_TRY(load_page(page_index_ + one));
      WEIR_TRY(load_block(entry_index(*page_)));
    } else {
      return {};
    }
    if (block_) chunk_index_ = entry_index(block_->chunks);
  }
  chunk_ = &block_->chunks[chunk_index_];
  return {};
}

}  // namespace weir::store
