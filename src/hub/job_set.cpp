#include "hub/job_set.h"

namespace weir::hub {

JobSet::JobSet(store::Store& store, FileSystem& /*files*/, const Clock& /*clock*/,
               std::string /*data_folder*/)
    : store_(store) {}

Status JobSet::apply(JobsConfig config) {
  for (auto& [name, plan] : config.jobs) {
    store::Namespace& space = *WEIR_TRY(store_.ensure_namespace(Principal::hub(), name));
    jobs_.push_back(std::make_unique<push::Job>(std::move(plan), store_.system(), space));
    WEIR_TRY(jobs_.back()->open());
  }
  return {};
}

void JobSet::start() {
  for (const auto& job : jobs_) job->start();
}

void JobSet::request_stop() {
  for (const auto& job : jobs_) job->request_stop();
}

std::vector<push::JobStatus> JobSet::status(const Principal& principal) {
  std::vector<push::JobStatus> visible;
  for (const auto& job : jobs_) {
    if (principal.authorize(Right::kRead, job->space().name().tenant).ok())
      visible.push_back(job->status());
  }
  return visible;
}

}  // namespace weir::hub
