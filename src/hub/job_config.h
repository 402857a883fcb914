#pragma once

#include "hub/config_table.h"
#include "hub/placed.h"
#include "push/job_plan.h"

namespace weir::hub {

struct JobsConfig {
  std::vector<Placed<push::JobPlan>> jobs;

  std::size_t size() const { return jobs.size(); }
};

// Reads [[job]] and [[connection]].
Result<JobsConfig> read_jobs(const ConfigTable& root, const std::string& file_name);

// Their part of the reference page.
std::string job_reference();

}  // namespace weir::hub
