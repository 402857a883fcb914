#pragma once

#include "hub/job_config.h"
#include "push/job.h"
#include "store/store.h"

namespace weir::hub {

// The hub's running jobs.
class JobSet {
 public:
  JobSet(store::Store& store, FileSystem& files, const Clock& clock, std::string data_folder);

  // Fixes each job's place in its log. The first call comes before anything writes.
  Status apply(JobsConfig config);
  void start();
  void request_stop();
  // Ends the jobs, and with them their holds on the logs.
  void clear() { jobs_.clear(); }

  // Leaves out those in tenants that `principal` cannot read.
  std::vector<push::JobStatus> status(const Principal& principal);

 private:
  store::Store& store_;
  std::vector<std::unique_ptr<push::Job>> jobs_;
};

}  // namespace weir::hub
