#pragma once

#include "hub/config_table.h"
#include "hub/job_definition.h"
#include "hub/source_definition.h"
#include "push/job_plan.h"
#include "store/system_log.h"

namespace weir::hub {

struct JobConfig {
  store::NamespaceName space;
  push::JobPlan plan;
  // All that was given for it, its connection included. Equal cells make the same job.
  std::vector<Cells> given;
  bool takes_all_by_default = false;

  JobDefinition definition() const;
};

class JobReader;

struct JobsConfig {
  std::vector<JobConfig> jobs;
  // Knows the names and client ids that those have taken.
  std::shared_ptr<const JobReader> reader;

  // Checks a job that is not in the file, also against the others. A failure changes nothing.
  Status add(const JobDefinition& definition);
  std::size_t size() const { return jobs.size(); }
  // A job that tags name takes only those tags, unless it selects more.
  void restrict_to_named(const SourceDefinitions& sources, const store::SystemLog& system);
};

// Reads [[job]] and [[connection]].
Result<JobsConfig> read_jobs(const ConfigTable& root, const std::string& file_name);

// Their part of the reference page.
std::string job_reference();

}  // namespace weir::hub
