#include "hub/hub.h"

namespace weir::hub {

Hub::Hub(std::unique_ptr<store::Store> store, const Clock& clock, Ticks signup_idle)
    : clock_(clock),
      store_(std::move(store)),
      clients_(store_->system(), clock),
      signups_(store_->system(), clock, signup_idle) {}

Result<std::unique_ptr<Hub>> Hub::open(FileSystem& files, const Clock& clock, Config config) {
  auto store = WEIR_TRY(store::Store::open(files, clock, config.data_folder, config.store));
  std::unique_ptr<Hub> hub(new Hub(std::move(store), clock, config.signup_idle));
  WEIR_TRY(hub->clients_.ensure_administrator(files, config.data_folder));

  for (auto& [name, plan] : config.jobs) {
    store::Namespace& space = *WEIR_TRY(hub->ensure_namespace(name));
    hub->jobs_.push_back(
        std::make_unique<push::Job>(std::move(plan), hub->store_->system(), space));
    WEIR_TRY(hub->jobs_.back()->open());
  }
  for (auto& [name, plan] : config.sources) {
    store::Namespace& space = *WEIR_TRY(hub->ensure_namespace(name));
    hub->sources_.push_back(std::make_unique<collect::SourceRunner>(std::move(plan), space, clock));
  }
  return hub;
}

void Hub::start() {
  store_->start_upkeep();
  for (const auto& job : jobs_) job->start();
  for (const auto& source : sources_) source->start();
}

Result<store::Namespace*> Hub::ensure_namespace(const store::NamespaceName& name) {
  WEIR_TRY(store_->create_tenant(Principal::hub(), name.tenant));
  return WEIR_TRY(store_->create_namespace(Principal::hub(), name)).object;
}

Status Hub::stop() {
  for (const auto& source : sources_) source->request_stop();
  for (const auto& job : jobs_) job->request_stop();
  sources_.clear();
  // The holds go with the jobs, so nothing may be trimmed after that.
  Status closed = store_->close();
  jobs_.clear();
  return closed;
}

HubStatus Hub::status(const Principal& principal) {
  const auto is_visible = [&](const auto& part) {
    return principal.authorize(Right::kRead, part->space().name().tenant).ok();
  };
  HubStatus status{.store = store_->status()};
  for (const auto& source : sources_) {
    if (is_visible(source)) status.sources.push_back(source->status());
  }
  for (const auto& job : jobs_) {
    if (is_visible(job)) status.jobs.push_back(job->status());
  }
  // The notes name streams of any tenant.
  if (!principal.authorize(Right::kAdminister, std::nullopt).ok()) status.store.damage.clear();
  return status;
}

}  // namespace weir::hub
