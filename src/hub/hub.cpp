#include "hub/hub.h"

namespace weir::hub {

Hub::Hub(std::unique_ptr<store::Store> store, FileSystem& files, const Clock& clock,
         const Config& config)
    : clock_(clock),
      store_(std::move(store)),
      directory_(store_->system(), clock),
      signups_(store_->system(), clock, config.signup_idle),
      jobs_(*store_, files, clock, config.data_folder) {}

Result<std::unique_ptr<Hub>> Hub::open(FileSystem& files, const Clock& clock, Config config) {
  auto store = WEIR_TRY(store::Store::open(files, clock, config.data_folder, config.store));
  std::unique_ptr<Hub> hub(new Hub(std::move(store), files, clock, config));
  WEIR_TRY(hub->directory_.ensure_administrator(files, config.data_folder));

  WEIR_TRY(hub->jobs_.apply(std::move(config.jobs)));
  for (auto& [name, plan] : config.sources) {
    store::Namespace& space = *WEIR_TRY(hub->store_->ensure_namespace(Principal::hub(), name));
    hub->sources_.push_back(std::make_unique<collect::SourceRunner>(std::move(plan), space, clock));
  }
  return hub;
}

void Hub::start() {
  store_->start_upkeep();
  jobs_.start();
  for (const auto& source : sources_) source->start();
}

Status Hub::reload() { return invalid("restart the hub to change its configuration"); }

Status Hub::stop() {
  for (const auto& source : sources_) source->request_stop();
  jobs_.request_stop();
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
  status.jobs = jobs_.status(principal);
  // The notes name streams of any tenant.
  if (!principal.authorize(Right::kAdminister, std::nullopt).ok()) status.store.damage.clear();
  return status;
}

}  // namespace weir::hub
