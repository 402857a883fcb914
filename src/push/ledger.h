#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "feed/cursor.h"
#include "store/system_log.h"

namespace weir::push {

// Records, of which the selected are the sum.
struct Tally {
  std::uint64_t delivered = 0;
  std::uint64_t waiting = 0;
  // A commit that cannot be read counts as one, since its records cannot be counted.
  std::uint64_t lost = 0;
  std::string loss;  // What the latest loss was.
};

// A job's durable place in the log, and the account of its records. The log keeps everything
// after that place, so the backlog costs no copy and no memory. One thread moves the place; any
// may ask for the tally.
class Ledger {
 public:
  Ledger(store::SystemLog& system, store::Namespace& space, std::string_view job_name,
         std::shared_ptr<const feed::Selection> selection);

  // Finds the saved place. A job without one starts from now if `may_begin`, and otherwise has no
  // place and no records.
  Status open(bool may_begin);

  feed::Mark confirmed() const { return progress_.confirmed; }
  // Each moves the place to `mark`, durably.
  Status confirm(const feed::Mark& mark, std::uint64_t records);
  Status write_off(const feed::Mark& mark, std::uint64_t commits, std::string_view cause);

  // Counts what was committed since the last call, so it is cheap when called often.
  Result<Tally> tally();

 private:
  struct Progress {
    feed::Mark confirmed;
    Tally tally;
  };
  Status save(Progress progress, std::uint64_t records);

  store::SystemLog& system_;
  store::Namespace& space_;
  const std::string name_;
  const std::string key_;
  const std::shared_ptr<const feed::Selection> selection_;
  std::shared_ptr<store::LogHold> hold_;

  std::mutex mutex_;
  Progress progress_;
  feed::Mark counted_;  // `waiting` is the records from the confirmed mark to this one.
};

}  // namespace weir::push
