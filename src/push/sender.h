#pragma once

#include "push/intake.h"
#include "push/shipper.h"
#include "push/status_tags.h"

namespace weir::push {

// Decides what a job sends when: at the push interval, from which lane, and after what pause when
// it fails. One thread calls `step`; the rest is for any.
class Sender {
 public:
  Sender(const JobPlan& plan, const Workplace& workplace, Ledger& ledger, Selector& selector,
         Intake& intake);

  // Does what is due, and returns how long nothing more will be.
  Ticks step(const std::stop_token& stop);
  // Sends all that waits, due or not.
  Status deliver(const std::stop_token& stop);
  // Makes the next step send, whatever pause it was in.
  void hurry() { is_hurried_ = true; }

  Condition condition() const { return health_.get(); }
  // Waits for the shipment under way, since a peer may allow only one connection.
  Status test();
  // One that has no connection yet.
  std::unique_ptr<Destination> new_destination() const;

 private:
  Status use_destination(const std::function<Status(Destination&)>& use);
  Ticks rest();
  Ticks back_off(const Status& failure, const std::stop_token& stop);
  // False once there is nothing more for now.
  Result<bool> send_from_lanes(const std::stop_token& stop);
  Result<bool> send_from_log(const std::stop_token& stop);
  Result<Load*> next_load(Lane lane);
  Status ship(Load& load, const std::stop_token& stop);
  Status announce(const std::stop_token& stop);

  const JobPlan& plan_;
  const Workplace& workplace_;
  Ledger& ledger_;
  Selector& selector_;
  Intake& intake_;
  const std::size_t load_records_;
  Health health_;
  std::atomic<bool> is_hurried_ = false;

  std::mutex turn_mutex_;  // Lets a test in between two shipments.
  std::mutex destination_mutex_;
  std::unique_ptr<Destination> destination_;

  Shipper shipper_;
  StatusTags status_tags_;
  // These are kept across failures, so that a message is the same when it is resent.
  std::array<Load, kWaitingLanes.size()> lane_loads_;
  Load log_load_;
  bool log_is_read_ = false;
  std::uint64_t announced_version_ = 0;

  Steady::time_point due_;
  Steady::time_point retry_at_;
  std::int64_t failures_ = 0;
  bool last_send_failed_ = false;
  Ticks retry_after_{};
  Backoff backoff_;
};

}  // namespace weir::push
