#include "hub/job_set.h"

#include "base/logging.h"
#include "base/text.h"
#include "hub/saved_objects.h"

namespace weir::hub {
namespace {

// Each has two threads and a connection.
constexpr std::size_t kMostJobs = 1000;

// Not "job", under which progress and backlogs are kept.
SavedObjects saved_jobs(store::Store& store, FileSystem& files, const std::string& data_folder) {
  return {store.system(), files, data_folder, "saved-job"};
}

std::optional<std::string> find_saved_job(SavedObjects saved, std::string_view name) {
  for (auto& [key, json] : saved.load()) {
    if (same_name(key, name)) return std::move(json);
  }
  return std::nullopt;
}

Status no_such_job(std::string_view name) {
  return error(Code::kNotFound, "there is no job {}", quote(name));
}

}  // namespace

JobSet::JobSet(store::Store& store, FileSystem& files, const Clock& clock, std::string data_folder)
    : store_(store), files_(files), clock_(clock), data_folder_(std::move(data_folder)) {}

Result<std::unique_ptr<push::Job>> JobSet::open_job(const JobConfig& config) {
  store::Namespace& space = *WEIR_TRY(store_.ensure_namespace(Principal::hub(), config.space));
  auto job = std::make_unique<push::Job>(
      config.plan, push::Workplace{store_.system(), space, files_, clock_, data_folder_});
  WEIR_TRY(job->open());
  return job;
}

const JobConfig* JobSet::find_in_file(std::string_view name) const {
  const auto found = std::ranges::find_if(
      file_.jobs, [&](const JobConfig& job) { return same_name(job.plan.name, name); });
  return found == file_.jobs.end() ? nullptr : &*found;
}

JobSet::Wanted JobSet::with_saved(JobsConfig file, std::string_view except) const {
  Wanted wanted{std::move(file)};
  for (const auto& [key, json] : saved_jobs(store_, files_, data_folder_).load()) {
    if (same_name(key, except)) continue;
    const Result<JobDefinition> saved = JobDefinition::from_json(json);
    const Status added = saved.ok() ? wanted.config.add(*saved) : saved.status();
    if (added.ok()) continue;
    wanted.unusable.push_back(
        {saved.ok() ? saved->name() : key, {State::kDown, std::string(added.message())}});
  }
  return wanted;
}

Status JobSet::apply(JobsConfig file, const SourceDefinitions& sources) {
  // A saved job that is copied into the file is the file's from then on, with its progress.
  const auto forget_overtaken = [&]() -> Status {
    SavedObjects saved = saved_jobs(store_, files_, data_folder_);
    SavedObjects::Edits edits;
    for (const auto& [key, json] : saved.load()) {
      for (const JobConfig& job : file.jobs) {
        if (same_name(job.plan.name, key)) edits[key] = std::nullopt;
      }
    }
    return edits.empty() ? Status() : saved.save(edits);
  };
  const std::lock_guard lock(change_mutex_);
  Wanted wanted = with_saved(file);
  std::erase_if(wanted.unusable, [&](const push::JobStatus& saved) {
    return std::ranges::any_of(
        file.jobs, [&](const JobConfig& job) { return same_name(job.plan.name, saved.name); });
  });
  for (const push::JobStatus& saved : wanted.unusable)
    warn("a job that the API saved cannot run: {}", saved.condition.message);
  WEIR_TRY(switch_to(std::move(wanted), sources, forget_overtaken));
  file_ = std::move(file);
  return {};
}

Result<JobSet::Defined> JobSet::definition(const Principal& principal, std::string_view name) {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  const std::lock_guard lock(change_mutex_);
  if (const JobConfig* job = find_in_file(name)) return Defined{job->definition(), true};
  const std::optional<std::string> saved =
      find_saved_job(saved_jobs(store_, files_, data_folder_), name);
  if (!saved) return no_such_job(name);
  return Defined{WEIR_TRY(JobDefinition::from_json(*saved))};
}

Status JobSet::edit(const Principal& principal, std::string_view name,
                    const std::optional<JobDefinition>& definition,
                    const SourceDefinitions& sources) {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  const std::lock_guard lock(change_mutex_);
  if (find_in_file(name) != nullptr)
    return error(Code::kConflict, "job {} is in the configuration file; change it there",
                 quote(name));
  SavedObjects saved = saved_jobs(store_, files_, data_folder_);
  std::optional<std::string> json;
  Wanted wanted = with_saved(file_, name);
  if (definition) {
    if (wanted.config.size() >= kMostJobs)
      return error(Code::kTooLarge, "a hub has at most {} jobs", kMostJobs);
    WEIR_TRY(wanted.config.add(*definition));
    json = wanted.config.jobs.back().definition().to_json();
  } else if (!find_saved_job(saved, name)) {
    return no_such_job(name);
  }
  return switch_to(std::move(wanted), sources,
                   [&] { return saved.save({{std::string(name), json}}); });
}

Status JobSet::with_draft(const Principal& principal, const JobDefinition& draft,
                          const SourceDefinitions& sources, const Use& use) {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  std::unique_lock lock(change_mutex_);
  JobsConfig config = with_saved(file_, draft.name()).config;
  lock.unlock();
  WEIR_TRY(config.add(draft));
  config.restrict_to_named(sources, store_.system());
  const JobConfig& wanted = config.jobs.back();
  store::Namespace& space = *WEIR_TRY(store_.find_namespace(principal, wanted.space));
  push::Job job(wanted.plan, {store_.system(), space, files_, clock_, data_folder_});
  return use(job);
}

Status JobSet::switch_to(Wanted wanted_jobs, const SourceDefinitions& sources,
                         const std::function<Status()>& before_change) {
  JobsConfig& config = wanted_jobs.config;
  config.restrict_to_named(sources, store_.system());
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

  WEIR_TRY(before_change());

  const std::lock_guard lock(mutex_);
  unusable_ = std::move(wanted_jobs.unusable);
  warnings_.clear();
  std::vector<Running> next(config.size());
  for (std::size_t i = 0; i < next.size(); ++i) {
    const auto kept = same_as(config.jobs[i]);
    if (kept != jobs_.end()) next[i] = std::exchange(*kept, {});
  }
  for (const Running& old : jobs_) {
    if (old.job) old.job->request_stop();
  }
  for (const Running& old : jobs_) {
    const auto is_heir = [&](const JobConfig& wanted) {
      return same_name(wanted.plan.name, old.job->plan().name) &&
             wanted.space.key() == old.job->space().name().key();
    };
    if (!old.job || std::ranges::any_of(config.jobs, is_heir)) continue;
    if (const std::uint64_t left = old.job->leave(); left > 0) {
      warnings_.push_back(
          fmt::format("job {} is removed with {} record(s) unsent; they are kept, and go if it is "
                      "put back under that name",
                      quote(old.job->plan().name), left));
      warn("{}", warnings_.back());
    }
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

std::vector<std::string> JobSet::warnings() {
  const std::shared_lock lock(mutex_);
  return warnings_;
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
  if (principal.has(Right::kAdminister, std::nullopt))
    visible.insert(visible.end(), unusable_.begin(), unusable_.end());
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
  return found ? Status() : no_such_job(name);
}

}  // namespace weir::hub
