#pragma once

#include <shared_mutex>

#include "hub/job_config.h"
#include "push/job.h"
#include "store/store.h"

namespace weir::hub {

// The hub's running jobs. Safe to call from any thread.
class JobSet {
 public:
  JobSet(store::Store& store, FileSystem& files, const Clock& clock, std::string data_folder);

  // Makes the jobs those of `config`, and touches none that stays the same. If it fails, nothing
  // has changed. The first call comes before anything writes. For one thread at a time.
  Status apply(JobsConfig config);
  void start();
  void request_stop();
  // Ends the jobs, and with them their holds on the logs.
  void clear();

  // Leaves out those in tenants that `principal` cannot read.
  std::vector<push::JobStatus> status(const Principal& principal);

  // These are for the administrators of a job's tenant. The job is not replaced while `use` runs.
  using Use = std::function<Status(push::Job&)>;
  Status with_job(const Principal& principal, std::string_view name, const Use& use);
  Status each_job(const Principal& principal, const Use& use);

 private:
  struct Running {
    std::unique_ptr<push::Job> job;
    std::vector<Cells> given;
    bool takes_all_by_default = false;
  };
  Result<std::unique_ptr<push::Job>> open_job(const JobConfig& config);

  store::Store& store_;
  FileSystem& files_;
  const Clock& clock_;
  const std::string data_folder_;

  std::shared_mutex mutex_;
  bool is_started_ = false;
  std::vector<Running> jobs_;
};

}  // namespace weir::hub
