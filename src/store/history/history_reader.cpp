#include "store/history/history_reader.h"

#include <mutex>
#include <shared_mutex>

namespace weir::store {

void HistoryReader::open(const StoredStream& stream, const KeyRange& range, Direction direction) {
  const std::shared_lock lock(history_->mutex_);
  open_locked(stream, range, direction);
}

void HistoryReader::open_locked(const StoredStream& stream, const KeyRange& range,
                                Direction direction) {
  if (segments_ != history_->segments_) {
    segments_ = history_->segments_;
    merger_.set_segments(*segments_, true);
  }
  merger_.open(stream.number, range, direction, {&history_->active_, &history_->other_});
}

Result<Slice> HistoryReader::first(const StoredStream& stream) {
  open(stream);
  Slice slice = WEIR_TRY(next());
  slice.end = std::min(slice.end, slice.begin + 1);
  return slice;
}

Result<Slice> HistoryReader::last(const StoredStream& stream) {
  last_.reset(stream.layout().shape());
  std::uint32_t stamp = 0;
  {
    const std::shared_lock lock(history_->mutex_);
    if (history_->last_events_.get(stream.number, last_)) return Slice{&last_, 0, last_.size()};
    stamp = history_->last_events_.stamp(stream.number);
    open_locked(stream, {}, Direction::kBackward);
  }
  const Slice slice = WEIR_TRY(next());
  if (!slice.empty()) last_.append(*slice.rows, slice.end - 1, slice.end);

  const std::lock_guard lock(history_->mutex_);
  history_->last_events_.offer(stream.number, stamp, last_);
  return Slice{&last_, 0, last_.size()};
}

}  // namespace weir::store
