#pragma once

#include <atomic>
#include <memory>

#include "base/shared_mutex.h"
#include "store/arrivals.h"
#include "store/history/last_events.h"
#include "store/history/memtable.h"
#include "store/history/segment.h"
#include "store/log/position.h"

namespace weir::store {

// The layers that hold a namespace's events, newest first: the memtable being written, the one
// being flushed, and the segments. Safe to call from any thread.
class History {
 public:
  explicit History(std::size_t memtable_bytes) : memtable_bytes_(memtable_bytes) {}

  // `position` is what the segments hold, and `stored_streams` is above all their streams.
  void restore(Segments segments, const Position& position, std::uint32_t stored_streams);

  // Makes a synced commit visible.
  void apply(const Batch& batch, const Position& position);
  // That of the last commit applied.
  Position position() const;
  std::size_t unflushed_bytes() const { return active_bytes_; }

  // For one flusher at a time. `freeze` sets the current memtable aside, unless the last one set
  // aside is still there; it stays valid and unchanged until `finish_flush`.
  struct Frozen {
    const Memtable& memtable;
    Position position;
  };
  Frozen freeze();
  // `segments` holds the frozen memtable's changes too. Under steady load its memory is worth
  // keeping for the next one, since touching fresh pages costs more than filling them.
  void finish_flush(Segments segments, bool keep_memory);
  // `segments` holds the same events as before.
  void replace_segments(Segments segments);
  std::size_t memtable_bytes() const { return memtable_bytes_; }
  Arrivals& arrivals() { return arrivals_; }

 private:
  friend class HistoryReader;

  const std::size_t memtable_bytes_;
  mutable SharedMutex mutex_;
  Memtable active_{memtable_bytes_};
  Memtable other_{memtable_bytes_};  // Frozen, or empty.
  std::optional<Position> frozen_at_;
  std::shared_ptr<const Segments> segments_;
  mutable LastEvents last_events_;
  Position position_;
  Arrivals arrivals_;
  std::atomic<std::size_t> active_bytes_ = 0;
};

}  // namespace weir::store
