#pragma once

#include "base/health.h"
#include "push/job_plan.h"
#include "push/ledger.h"

namespace weir::push {

// A job's three status tags, which are made when they first have something to say. A failure to
// write them is logged, and stops nothing. For one thread at a time.
class StatusTags {
 public:
  StatusTags(const JobPlan& plan, const Workplace& workplace);

  // A delivery of nothing but status tags is no news, or it would set off the next one.
  void note_delivery(const Parcel& parcel, std::size_t begin, std::size_t end);
  void note_failure(std::string_view message) { message_ = message; }
  void note_recovery();

  // Writes what has changed, at most once a second unless `now`.
  void write(bool now = false);

 private:
  Status write_changes(Time time);
  Status add(store::WriteRequest& request, const std::string& id, TypeCode code, ScalarView value,
             Time time);

  const JobPlan& plan_;
  const Workplace& workplace_;
  Health health_;
  std::string message_;
  std::string written_message_;
  std::optional<Time> unwritten_success_;
  Time written_at_;
};

}  // namespace weir::push
