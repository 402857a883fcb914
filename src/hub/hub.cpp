#include "hub/hub.h"

#include <malloc.h>

#include <filesystem>

#include "base/logging.h"

namespace weir::hub {

Hub::Hub(std::unique_ptr<store::Store> store, FileSystem& files, const Clock& clock,
         const Config& config)
    : clock_(clock),
      file_name_(config.file_name),
      fixed_(config.fixed),
      store_(std::move(store)),
      directory_(store_->system(), clock),
      signups_(store_->system(), clock, config.signup_idle),
      jobs_(*store_, files, clock, config.data_folder),
      sources_(*store_, files, clock, config.data_folder),
      tables_(*store_, files, clock, config.data_folder) {}

Result<std::unique_ptr<Hub>> Hub::open(FileSystem& files, const Clock& clock, Config config) {
  auto store = WEIR_TRY(store::Store::open(files, clock, config.data_folder, config.store));
  std::unique_ptr<Hub> hub(new Hub(std::move(store), files, clock, config));
  WEIR_TRY(hub->directory_.ensure_administrator(files, config.data_folder));

  WEIR_TRY(hub->apply(std::move(config)));
  return hub;
}

Result<SourceReport> Hub::apply(Config config) {
  WEIR_TRY(tables_.check(config.tables));
  SourceReport report =
      WEIR_TRY(sources_.apply(std::move(config.sources), [&](const SourceDefinitions& sources) {
        return jobs_.apply(std::move(config.jobs), sources);
      }));
  std::ranges::move(jobs_.warnings(), std::back_inserter(report.warnings));
  // Reading a long list of tags takes several times the memory that running them does.
  malloc_trim(0);
  tables_.apply(std::move(config.tables));
  return report;
}

void Hub::start() {
  store_->start_upkeep();
  jobs_.start();
  sources_.start();
  tables_.start();
}

Result<SourceReport> Hub::reload(const Principal& principal) {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  if (file_name_.empty()) return invalid("the hub was started without a configuration file");
  // A pipe would now read as an empty configuration.
  if (std::error_code ignored; std::filesystem::is_other(file_name_, ignored)) {
    return invalid("{} is not a file that can be read again", file_name_);
  }
  const std::lock_guard lock(reload_mutex_);
  Config config = WEIR_TRY(load_config(file_name_));
  const std::map<std::string, Cells> fixed = config.fixed;
  SourceReport report = WEIR_TRY(apply(std::move(config)));
  for (const auto& [table, cells] : fixed) {
    if (cells == fixed_.at(table)) continue;
    report.warnings.push_back(
        fmt::format("[{}] has changed, which takes effect at the next start", table));
    warn("{}", report.warnings.back());
  }
  inform("reloaded {}: {} source(s) added, {} changed, {} removed", file_name_, report.added.size(),
         report.changed.size(), report.removed.size());
  return report;
}

Status Hub::stop() {
  sources_.request_stop();
  tables_.stop();
  jobs_.request_stop();
  sources_.clear();
  // The holds go with the jobs, so nothing may be trimmed after that.
  Status closed = store_->close();
  jobs_.clear();
  return closed;
}

HubStatus Hub::status(const Principal& principal) {
  HubStatus status{.sources = sources_.status(principal), .store = store_->status()};
  status.jobs = jobs_.status(principal);
  for (TableSet::Entry& entry : tables_.list(principal))
    status.tables.push_back(std::move(entry.status));
  // The notes name streams of any tenant.
  if (!principal.authorize(Right::kAdminister, std::nullopt).ok()) status.store.damage.clear();
  return status;
}

}  // namespace weir::hub
