#pragma once

#include <memory>
#include <string>

#include "feed/selection.h"
#include "push/destination.h"

namespace weir::push {

struct JobPlan {
  std::string name;
  bool active = true;
  std::shared_ptr<const feed::Selection> selection;
  Ticks push_interval{};
  Ticks retry_delay{};
  std::size_t most_records = 0;  // In one message.
  std::size_t most_bytes = 0;
  std::unique_ptr<Destination> destination;
};

const SettingList& job_settings();

// Checks the settings and makes the destination, without connecting.
Result<JobPlan> plan_job(const Settings& job, const DestinationKind& kind,
                         const Settings& destination);

}  // namespace weir::push
