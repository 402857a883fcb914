#pragma once

#include <chrono>
#include <optional>

#include "base/health.h"
#include "base/worker.h"
#include "push/job_plan.h"
#include "push/ledger.h"
#include "push/typed_payload.h"

namespace weir::push {

struct JobStatus {
  std::string name;
  Condition condition;
  Tally tally;
};

// Follows the log on a thread of its own and delivers each selected change at least once, in
// commit order. Its place moves only when the destination has confirmed.
class Job {
 public:
  Job(JobPlan plan, store::SystemLog& system, store::Namespace& space);

  // Fixes the job's place. Call it before the store's upkeep starts and before anything writes.
  Status open() { return ledger_.open(plan_.active); }
  void start();
  void request_stop();

  const store::Namespace& space() const { return space_; }
  JobStatus status();

  // Sends everything that waits. `start` calls it; a test may instead.
  Status deliver(const std::stop_token& stop);

 private:
  using Steady = std::chrono::steady_clock;

  Ticks step(const std::stop_token& stop);

  const JobPlan plan_;
  const store::Namespace& space_;
  Ledger ledger_;
  TypedPayload payload_;
  // Nothing is selected between the confirmed mark and this one, which is saved only now and then.
  feed::Mark searched_;
  Steady::time_point confirmed_at_ = Steady::now();
  Steady::time_point due_;
  Backoff backoff_;
  Health health_;
  std::optional<Worker> worker_;
};

}  // namespace weir::push
