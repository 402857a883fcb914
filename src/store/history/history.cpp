#include "store/history/history.h"

#include <mutex>
#include <shared_mutex>

namespace weir::store {

void History::restore(Segments segments, const Position& position, std::uint32_t stored_streams) {
  const std::lock_guard lock(mutex_);
  segments_ = std::make_shared<const Segments>(std::move(segments));
  position_ = position;
  last_events_ = LastEvents(stored_streams);
}

void History::apply(const Batch& batch, const Position& position) {
  const std::lock_guard lock(mutex_);
  active_.add(batch);
  last_events_.apply(batch);
  position_ = position;
  active_bytes_ = active_.bytes();
}

Position History::position() const {
  const std::shared_lock lock(mutex_);
  return position_;
}

History::Frozen History::freeze() {
  const std::lock_guard lock(mutex_);
  if (!frozen_at_) {
    std::swap(active_, other_);
    frozen_at_ = position_;
    active_bytes_ = 0;
  }
  return {other_, *frozen_at_};
}

void History::finish_flush(Segments segments, bool keep_memory) {
  Memtable released(memtable_bytes_);  // Freed after the lock is.
  const std::lock_guard lock(mutex_);
  segments_ = std::make_shared<const Segments>(std::move(segments));
  frozen_at_.reset();
  if (!keep_memory) std::swap(released, other_);
  other_.clear();
}

void History::replace_segments(Segments segments) {
  const std::lock_guard lock(mutex_);
  segments_ = std::make_shared<const Segments>(std::move(segments));
}

}  // namespace weir::store
