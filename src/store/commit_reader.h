#pragma once

#include <memory>
#include <vector>

#include "base/lru_cache.h"
#include "store/commit.h"

namespace weir::store {

// Decoded commits by sequence, shared by all readers of one log.
using CommitCache = LruCache<std::uint64_t, Commit>;

// Reads a namespace's commits in order, up to the last one that was visible when it was made.
// For one thread at a time.
class CommitReader {
 public:
  struct Step {
    Position position;
    // Null if the commit was passed over, or could not be read.
    std::shared_ptr<const Commit> commit;
    // How many commits, ending with this one, are lost to damage.
    std::uint64_t lost = 0;
  };

  CommitReader(const Log& log, CommitCache& cache, const Position& end)
      : log_(&log), cache_(&cache), end_(end) {}

  const Position& end() const { return end_; }
  // As for Log.
  Position start() const { return log_->start(); }
  std::optional<Position> surviving(const Position& position) const {
    return log_->surviving(position);
  }

  // The commit with this sequence, which is not past the end. It is passed over if it changes no
  // stream within `wanted`. kGone if it has been trimmed.
  Result<Step> read(std::uint64_t sequence, const StreamSpan& wanted);

 private:
  const Log* log_;
  CommitCache* cache_;
  Position end_;
  std::vector<LogRecord> records_;  // Read ahead.
  std::uint64_t records_from_ = 0;
};

}  // namespace weir::store
