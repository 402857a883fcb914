#pragma once

#include <shared_mutex>

#include "hub/job_config.h"
#include "push/job.h"
#include "store/store.h"

namespace weir::hub {

// The hub's running jobs: those of the user's file, and those that the API has saved. Safe to call
// from any thread.
class JobSet {
 public:
  JobSet(store::Store& store, FileSystem& files, const Clock& clock, std::string data_folder);

  // Makes the jobs those of `file` and the saved ones, and touches none that stays the same. If it
  // fails, nothing has changed. The first call comes before anything writes.
  Status apply(JobsConfig file, const SourceDefinitions& sources);
  // About the latest change.
  std::vector<std::string> warnings();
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

  // These are for administrators of the whole hub, since a destination reaches into its network.
  struct Defined {
    JobDefinition definition;
    bool is_in_file = false;
  };
  Result<Defined> definition(const Principal& principal, std::string_view name);
  // Saves a job, or without a definition deletes it. kConflict for one of the file.
  Status edit(const Principal& principal, std::string_view name,
              const std::optional<JobDefinition>& definition, const SourceDefinitions& sources);
  // Gives `use` a job that is neither saved nor started, fit only to be previewed and tested.
  Status with_draft(const Principal& principal, const JobDefinition& draft,
                    const SourceDefinitions& sources, const Use& use);

 private:
  struct Wanted {
    JobsConfig config;
    std::vector<push::JobStatus> unusable;  // Saved jobs that no longer pass their checks.
  };
  Wanted with_saved(JobsConfig file, std::string_view except = "") const;
  Status switch_to(Wanted wanted_jobs, const SourceDefinitions& sources,
                   const std::function<Status()>& before_change);
  const JobConfig* find_in_file(std::string_view name) const;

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

  std::mutex change_mutex_;
  JobsConfig file_;

  std::shared_mutex mutex_;
  bool is_started_ = false;
  std::vector<Running> jobs_;
  std::vector<std::string> warnings_;
  std::vector<push::JobStatus> unusable_;
};

}  // namespace weir::hub
