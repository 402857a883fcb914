#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "load/workload.h"

namespace weir::load {

// Checks that a server returns each expected event exactly once, bit for bit, and nothing else.
// Order is not checked, because concurrent requests commit in any order.
class Audit {
 public:
  // The workload must outlive the audit.
  static Audit of_all_events(const Workload& workload) { return {workload, 0}; }
  static Audit of_last_values(const Workload& workload) {
    return {workload, workload.events() - workload.streams()};
  }

  // Throws if the event is extra, repeated or wrong.
  void check(std::string_view stream_id, Time time, double value);

  // Returns the number of events checked. Throws if any is missing.
  std::size_t finish() const;

 private:
  Audit(const Workload& workload, std::size_t first_event)
      : workload_(workload), first_event_(first_event), seen_(workload.events() - first_event) {}

  const Workload& workload_;
  std::size_t first_event_;
  std::vector<bool> seen_;
};

}  // namespace weir::load
