#pragma once

#include <atomic>

#include "push/deadband.h"
#include "push/horizon.h"
#include "push/selector.h"

namespace weir::push {

// Takes a job's records in: from the log through the trigger, and from history, into the lanes of
// its ledger. While nothing stands in the way, it lets the sender have them straight from the log.
// Safe to call from any thread.
class Intake {
 public:
  enum class Link {
    kUp,
    kRetrying,
    kAway,  // Down after the retries, or paused.
  };

  Intake(const JobPlan& plan, const Workplace& workplace, Ledger& ledger, Selector& selector);

  // Stores the place and first values of a job that `is_new`, and finishes the earlier selection of
  // one whose selection has changed. After a failure, it is tried again before anything else.
  Status begin(bool is_new);
  // Queues the last values of streams that have come to be selected.
  Status welcome(const std::stop_token& stop);
  void set_link(Link link) { link_ = link; }

  // Whether records may skip the lanes. The others are worked out from state, and so are stored
  // before they are sent, to be the same when they are resent.
  bool allows_direct() const;
  // Nothing if the backlog is not empty.
  Result<std::optional<Selector::Reading>> read_direct(std::size_t records);

  // Moves the log's records into the lanes. False if fresh ones are left for want of room.
  Result<bool> spool(const std::stop_token& stop);
  // The same, if the sender will not come for them itself.
  Status spool_if_needed(const std::stop_token& stop);
  // The same, if only that can tell how many there are, and no other thread is at it.
  Status spool_to_count();

  Status sample(const std::stop_token& stop);
  // These return how many records were queued.
  Result<std::uint64_t> resend_window(const TimeRange& times);
  Result<std::uint64_t> resend_parked();
  // Counts all in these lanes as lost.
  Result<std::uint64_t> drop(std::span<const Lane> lanes, const std::string& cause);

 private:
  Status get_ready();
  Status adopt_selection();
  Status welcome_locked(const std::stop_token& stop);
  Status queue_first_values(std::span<const store::StreamHandle> streams);
  Result<bool> spool_locked(const std::stop_token& stop, bool leaves_fresh);
  Result<bool> spool_from(Selector& selector, const std::stop_token& stop, bool leaves_fresh);
  Status take(Selector::Reading& reading, bool may_go_live);
  Stamp next_stamp(Progress& progress, Provenance provenance) const;
  bool has_live_room(const Progress& progress) const;
  Status route(Ledger::Draft& draft, Parcel parcel, bool may_go_live);
  Status store_in_backlog(Ledger::Draft& draft, const Parcel& parcel);

  const JobPlan& plan_;
  const Workplace& workplace_;
  Ledger& ledger_;
  Selector& selector_;
  const std::size_t parcel_records_;
  const std::size_t live_records_;
  std::atomic<Link> link_ = Link::kUp;

  std::mutex mutex_;
  bool needs_first_values_ = false;
  bool needs_adopting_ = false;
  Selector::Roster roster_;
  bool is_ready_ = false;  // Whether the next two match the ledger.
  std::optional<Deadband> deadband_;
  Horizon horizon_;
  Topic topic_;
  Time saved_at_;
};

}  // namespace weir::push
