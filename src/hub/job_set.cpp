#include "hub/job_set.h"

#include "base/logging.h"

namespace weir::hub {

JobSet::JobSet(store::Store& store, FileSystem& files, const Clock& clock, std::string data_folder)
    : store_(store), files_(files), clock_(clock), data_folder_(std::move(data_folder)) {}

Result<std::unique_ptr<push::Job>> JobSet::open_job(const JobConfig& config) {
  store::Namespace& space = *WEIR_TRY(store_.ensure_namespace(Principal::hub(), config.space));
  auto job = std::make_unique<push::Job>(
      config.plan, push::Workplace{store_.system(), space, files_, clock_, data_folder_});
  WEIR_TRY(job->open());
  return job;
}

Status JobSet::apply(JobsConfig config) {
  const auto same_as = [this](const JobConfig& wanted) {
    return std::ranges::find_if(jobs_, [&](const Running& each) {
      return each.given == wanted.given && each.takes_all_by_default == wanted.takes_all_by_default;
    });
  };
  // Opening only reads, so it is tried while the old jobs still run. It also holds their logs.
  std::vector<std::unique_ptr<push::Job>> trials;
  for (const JobConfig& wanted : config.jobs) {
    if (same_as(wanted) == jobs_.end()) trials.push_back(WEIR_TRY(open_job(wanted)));
  }

  const std::lock_guard lock(mutex_);
  std::vector<Running> next(config.size());
  for (std::size_t i = 0; i < next.size(); ++i) {
    const auto kept = same_as(config.jobs[i]);
    if (kept != jobs_.end()) next[i] = std::exchange(*kept, {});
  }
  for (const Running& old : jobs_) {
    if (old.job) old.job->request_stop();
  }
  jobs_.clear();

  for (std::size_t i = 0; i < next.size(); ++i) {
    const JobConfig& wanted = config.jobs[i];
    if (!next[i].job) {
      // Anew, since the job that it replaces has moved on meanwhile.
      Result<std::unique_ptr<push::Job>> opened = open_job(wanted);
      if (!opened.ok()) {
        warn("a job is left out until the next reload: {}", opened.status().message());
        continue;
      }
      next[i] = {*std::move(opened), wanted.given, wanted.takes_all_by_default};
      next[i].job->begin();
      if (is_started_) next[i].job->start();
    }
    jobs_.push_back(std::move(next[i]));
  }
  return {};
}

void JobSet::start() {
  const std::lock_guard lock(mutex_);
  is_started_ = true;
  for (const Running& each : jobs_) each.job->start();
}

void JobSet::request_stop() {
  const std::lock_guard lock(mutex_);
  for (const Running& each : jobs_) each.job->request_stop();
  // They write their status tags as they end, which must come before the store is closed.
  for (const Running& each : jobs_) each.job->stop();
}

void JobSet::clear() {
  const std::lock_guard lock(mutex_);
  jobs_.clear();
}

std::vector<push::JobStatus> JobSet::status(const Principal& principal) {
  const std::shared_lock lock(mutex_);
  std::vector<push::JobStatus> visible;
  for (const Running& each : jobs_) {
    if (principal.has(Right::kRead, each.job->space().name().tenant))
      visible.push_back(each.job->status());
  }
  return visible;
}

Status JobSet::each_job(const Principal& principal, const Use& use) {
  WEIR_TRY(principal.authorize(Right::kAdminister, principal.tenant));
  const std::shared_lock lock(mutex_);
  for (const Running& each : jobs_) {
    if (principal.has(Right::kAdminister, each.job->space().name().tenant))
      WEIR_TRY(use(*each.job));
  }
  return {};
}

Status JobSet::with_job(const Principal& principal, std::string_view name, const Use& use) {
  bool found = false;
  WEIR_TRY(each_job(principal, [&](push::Job& job) {
    if (!same_name(job.plan().name, name)) return Status();
    found = true;
    return use(job);
  }));
  return found ? Status() : error(Code::kNotFound, "there is no job {}", quote(name));
}

}  // namespace weir::hub
