#include "store/history/segment_writer.h"

#include "base/limits.h"
#include "store/frame.h"

namespace weir::store {
namespace {

// Ends a chunk of wide or long rows early.
constexpr std::size_t kChunkBytes = 256 * limits::kKiB;
constexpr std::size_t kWriteBytes = 256 * limits::kKiB;

}  // namespace

SegmentWriter::SegmentWriter(std::shared_ptr<File> file, std::uint64_t number,
                             const SegmentSizes& sizes)
    : file_(std::move(file)), sizes_(sizes), info_{.number = number} {
  append_header_frame(pending_, number, "");
}

Status SegmentWriter::add_erased(StreamNumber stream, const ErasedKeys& erased) {
  if (erased.empty()) return {};
  const Rows rows = erased.as_rows();
  info_.erases = true;
  info_.lowest_word = std::min(info_.lowest_word, rows.columns[1].key(0).word);
  return add_rows(erased_series(stream), rows, 0, rows.size());
}

Status SegmentWriter::add_events(StreamNumber stream, const Rows& rows, std::size_t begin,
                                 std::size_t end) {
  return add_rows(event_series(stream), rows, begin, end);
}

Status SegmentWriter::add_rows(Series series, const Rows& rows, std::size_t begin,
                               std::size_t end) {
  if (begin == end) return {};
  if (series != series_) WEIR_TRY(finish_chunk());
  series_ = series;
  const std::size_t rows_at_once =
      std::max<std::size_t>(1, kChunkBytes * rows.size() / rows.bytes());
  while (begin < end) {
    if (chunk_.empty()) chunk_.reset_like(rows);
    const std::size_t count =
        std::min({end - begin, sizes_.chunk_rows - chunk_.size(), rows_at_once});
    chunk_.append(rows, begin, begin + count);
    begin += count;
    if (chunk_.size() == sizes_.chunk_rows || chunk_.bytes() >= kChunkBytes)
      WEIR_TRY(finish_chunk());
  }
  return {};
}

Status SegmentWriter::finish_chunk() {
  if (chunk_.empty()) return {};
  info_.lowest_word = std::min(info_.lowest_word, chunk_.key(0).word);
  info_.highest_word = std::max(info_.highest_word, chunk_.key(chunk_.size() - 1).word);
  if (block_.chunks() == 0) page_.push_back({series_, Key(chunk_.key(0)), offset()});

  page_.back().last_series = series_;

  head_.clear();
  body_.clear();
  encoder_.encode(chunk_, head_, body_);
  block_.add({series_, chunk_.key(0)}, head_.view(), body_.view());
  chunk_.clear();
  return block_.full() || block_.chunks() == sizes_.block_chunks ? finish_block() : Status();
}

Status SegmentWriter::finish_block() {
  if (block_.chunks() == 0) return {};
  append_frame(pending_, info_.number, kBlockTag, {block_.finish().view()});
  page_.back().end = offset();
  if (page_.size() == sizes_.page_blocks) finish_page();
  return pending_.size() >= kWriteBytes ? write_pending() : Status();
}

void SegmentWriter::finish_page() {
  if (page_.empty()) return;
  Buffer payload;
  for (const Extent& block : page_) put_extent(payload, block);
  Extent blocks = page_.front();
  blocks.end = offset();
  blocks.last_series = page_.back().last_series;
  append_frame(pending_, info_.number, kPageTag, {payload.view()});
  info_.pages.push_back({std::move(blocks), offset()});
  page_.clear();
}

Status SegmentWriter::write_pending() {
  WEIR_TRY(file_->write(info_.bytes, pending_.view()));
  info_.bytes += pending_.size();
  pending_.clear();
  return {};
}

Result<SegmentInfo> SegmentWriter::finish() {
  WEIR_TRY(finish_chunk());
  WEIR_TRY(finish_block());
  finish_page();
  WEIR_TRY(write_pending());
  WEIR_TRY(file_->sync());
  return info_;
}

}  // namespace weir::store
