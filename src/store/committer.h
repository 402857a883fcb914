#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/health.h"
#include "store/commit_group.h"
#include "store/log/log.h"

namespace weir::store {

// The one write path of a namespace. Callers queue; the one at the front decides the requests
// behind it too, appends them to the log as one record, and after the sync makes them visible.
// The queue is bounded by the number of calling threads.
class Committer {
 public:
  struct Manner {
    Origin origin;       // Only for a request that is alone.
    bool alone = false;  // Shares its commit with no other request.
  };

  // `health` is down from a failed append until the next one that succeeds.
  Committer(const Clock& clock, std::string tenant, Log& log, SharedCatalog& catalog,
            History& history, Health& health)
      : clock_(clock),
        tenant_(std::move(tenant)),
        log_(log),
        catalog_(catalog),
        history_(history),
        health_(health) {}

  // Applies a record of the log at start-up.
  Status replay(const LogRecord& record);

  // Returns once the request is synced and visible, or has failed. It may run on another thread.
  Status commit(const Principal& principal, const CommitGroup::Request& request,
                const Manner& manner);

  // Returns whether a commit after `sequence` became visible in time.
  bool wait_for_commit(std::uint64_t sequence, Ticks patience);

  std::uint64_t rows_committed() const { return rows_committed_; }

 private:
  struct Waiter {
    const Principal& principal;
    const CommitGroup::Request& request;
    Manner manner;
    Status outcome;
    bool done = false;
    std::condition_variable turn;
  };

  // Decides waiters from the front of the queue, and returns them.
  std::vector<Waiter*> fill(CommitGroup& group);
  Status append_and_apply(CommitGroup& group, const Position& end, const Origin& origin);

  const Clock& clock_;
  const std::string tenant_;
  Log& log_;
  SharedCatalog& catalog_;
  History& history_;
  Health& health_;
  std::atomic<std::uint64_t> rows_committed_ = 0;
  std::string previous_definitions_;  // Used by the front waiter only.

  std::mutex mutex_;
  std::deque<Waiter*> queue_;

  // Apart from the queue, so that many readers waking hold up no writer.
  std::mutex readers_mutex_;
  std::condition_variable committed_;
};

}  // namespace weir::store
