#include "collect/source_runner.h"

#include <algorithm>

#include "base/text.h"

namespace weir::collect {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;
using Pace = Source::Pace;

constexpr Ticks kFirstRetry = 250ms;
constexpr Ticks kLongestRetry = 5s;
// A silent device holds up the others on its line for as long as it is waited for, so the pause is
// at least this many times that, up to a limit.
constexpr int kPausePerFailedAttempt = 5;
constexpr Ticks kLongestPause = 30s;
constexpr Ticks kIdle = 24h;
constexpr steady_clock::time_point kUnscheduled = steady_clock::time_point::min();

std::vector<TagSpec> all_tags_of(SourcePlan& plan) {
  if (plan.health_tag) plan.tags.push_back(*plan.health_tag);
  return std::move(plan.tags);
}

}  // namespace

SourceRunner::SourceRunner(SourcePlan plan, store::Namespace& space, const Site& site)
    : space_(space),
      site_(site),
      is_active_(plan.active),
      has_work_(!plan.needs_tags || !plan.tags.empty()),
      pace_(plan.source->pace()),
      tag_count_(static_cast<std::uint32_t>(plan.tags.size())),
      has_health_tag_(plan.health_tag.has_value()),
      // Even an idle one would keep open a connection that it shared with its predecessor.
      source_(is_active_ && has_work_ ? std::move(plan.source) : nullptr),
      backoff_(kFirstRetry, kLongestRetry),
      health_("source " + quote(plan.name)),
      status_{.name = plan.name, .type = plan.type, .tags = tag_count_},
      recorder_(space, plan.name, all_tags_of(plan)) {
  for (const Ticks poll : plan.polls) due_[poll] = kUnscheduled;
}

void SourceRunner::start() {
  worker_.emplace("source", [this](const std::stop_token& stop) { return step(stop); });
}

void SourceRunner::request_stop() {
  if (worker_) worker_->request_stop();
}

void SourceRunner::stop() {
  worker_.reset();
  source_.reset();
}

std::vector<std::string_view> SourceRunner::collected_names() const {
  std::vector<std::string_view> names;
  // A value that someone set does not go stale.
  for (const TagSpec& spec : std::span(recorder_.tags()).subspan(is_settable() ? tag_count_ : 0)) {
    names.emplace_back(spec.name);
  }
  return names;
}

Ticks SourceRunner::step(const std::stop_token& stop) {
  Status stored = [&] {
    const std::lock_guard lock(recorder_mutex_);
    return recorder_.prepare();
  }();
  const Moment began = steady_clock::now();
  const bool is_running = source_ != nullptr;
  Scan scan{site_, space_, stop};
  const Status scanned = is_running ? scan_what_is_due(scan) : Status();
  const bool has_news = !scan.readings.empty();
  // A scan that was cut short says nothing about the device.
  const bool is_cut_short = stop.stop_requested();
  if (!scanned.ok() && !is_cut_short) {
    // Without the cause, which varies between attempts and is in the source's status.
    add_faults(scan.readings, "no communication");
  }
  if (!is_active_ && pace_ != Pace::kSet) add_faults(scan.readings, "the source is inactive");
  if (has_health_tag_ && !is_cut_short) {
    scan.readings.push_back({tag_count_, TypeCode::kBoolean, {is_running && scanned.ok()}});
  }

  const std::lock_guard lock(recorder_mutex_);
  if (stored.ok()) stored = recorder_.record(site_.clock.now(), scan.readings);
  if (is_cut_short) return {};
  if (!stored.ok() && is_running) source_->report_all_again();
  const Condition condition = describe(scanned, stored, scan);
  health_.set(condition);

  const std::lock_guard status_lock(status_mutex_);
  status_.condition = condition;
  status_.bad_tags = recorder_.faults().size();
  if (condition.state == State::kDown) {
    status_.last_error = condition.message;
    status_.last_error_at = site_.clock.now();
  }
  if (has_news) {
    ++(stored.ok() ? status_.scans : status_.unstored_scans);
    status_.scan_time = std::chrono::ceil<Ticks>(steady_clock::now() - began - scan.waited);
  }
  status_.overruns = overruns_;
  status_.overflows += scan.overflows;
  if (stored.ok() && (!is_running || pace_ == Pace::kSet)) return kIdle;
  // A poll goes on at its pace while the store refuses, so that every lost scan is counted.
  return pause_after(scanned.ok() && (stored.ok() || (is_running && pace_ == Pace::kPolled)),
                     began);
}

Status SourceRunner::scan_what_is_due(Scan& scan) {
  if (pace_ != Pace::kPolled) return source_->scan({}, scan);
  scan.readings.reserve(tag_count_ + 1);
  for (auto& [poll, due] : due_) {
    const Moment now = steady_clock::now();
    if (due == kUnscheduled) due = now;
    if (due > now) continue;
    // A late scan is followed by the next on time, not by a burst.
    const std::int64_t missed = (now - due) / poll;
    overruns_ += missed;
    due += (missed + 1) * poll;
    WEIR_TRY(source_->scan(poll, scan));
  }
  return {};
}

void SourceRunner::add_faults(std::vector<Reading>& readings, std::string_view reason) const {
  for (std::uint32_t tag = 0; tag < tag_count_; ++tag) {
    readings.push_back(Reading::fault(tag, std::string(reason)));
  }
}

Ticks SourceRunner::pause_after(bool succeeded, Moment began) {
  const Moment now = steady_clock::now();
  if (!succeeded) {
    for (auto& [poll, due] : due_) due = kUnscheduled;
    const Ticks attempt = std::chrono::ceil<Ticks>(now - began);
    const Ticks relief = pace_ == Pace::kPolled ? kPausePerFailedAttempt * attempt : Ticks();
    return std::max(backoff_.next(), std::min(relief, kLongestPause));
  }
  backoff_.reset();
  if (pace_ == Pace::kSubscribed) return {};
  const Moment next =
      std::ranges::min_element(due_, {}, [](auto& group) { return group.second; })->second;
  return next > now ? std::chrono::ceil<Ticks>(next - now) : Ticks();
}

Condition SourceRunner::describe(const Status& scanned, const Status& stored,
                                 const Scan& scan) const {
  if (!stored.ok()) {
    return {State::kDown, fmt::format("cannot store readings: {}", stored.message())};
  }
  if (!is_active_) return {State::kInactive, "active is false"};
  if (!scanned.ok()) return {State::kDown, std::string(scanned.message())};
  if (!has_work_) return {State::kInactive, "it has no tags"};
  if (const auto& faults = recorder_.faults(); !faults.empty()) {
    const auto& [tag, fault] = *faults.begin();
    return {State::kDegraded,
            fmt::format("{} of {} tags have no value, such as {}: {}", faults.size(),
                        recorder_.tags().size(), quote(recorder_.tags()[tag].name), fault)};
  }
  if (pace_ == Pace::kSubscribed && recorder_.unheard() > 0) return {};
  if (!scan.warning.empty()) return {State::kDegraded, scan.warning};
  return {State::kOk};
}

SourceStatus SourceRunner::status() const {
  const std::lock_guard lock(status_mutex_);
  return status_;
}

std::vector<TagState> SourceRunner::tags() const {
  const std::lock_guard lock(recorder_mutex_);
  std::vector<TagState> states;
  for (const TagSpec& spec : recorder_.tags()) {
    const auto tag = static_cast<std::uint32_t>(states.size());
    states.push_back({spec.name, std::string(recorder_.fault_of(tag))});
  }
  return states;
}

std::optional<std::uint32_t> SourceRunner::index_of_tag(std::string_view name) {
  const std::vector<TagSpec>& specs = recorder_.tags();
  for (auto tag = static_cast<std::uint32_t>(indexes_.size()); tag < specs.size(); ++tag) {
    indexes_.emplace(fold_case(specs[tag].name), tag);
  }
  const auto found = indexes_.find(fold_case(name));
  return found == indexes_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<TagState> SourceRunner::find_tag(std::string_view name) {
  const std::lock_guard lock(recorder_mutex_);
  const auto tag = index_of_tag(name);
  if (!tag) return std::nullopt;
  return TagState{recorder_.tags()[*tag].name, std::string(recorder_.fault_of(*tag))};
}

Status SourceRunner::set_value(std::string_view name, std::string_view text) {
  const std::lock_guard lock(recorder_mutex_);
  const auto tag = index_of_tag(name);
  if (pace_ != Pace::kSet || !tag || *tag >= tag_count_) {
    return error(Code::kConflict, "tag {} is not a memory tag, and Weir never writes to a device",
                 quote(name));
  }
  if (!is_active_) return error(Code::kConflict, "the source of tag {} is inactive", quote(name));
  Reading reading{*tag, recorder_.tags()[*tag].type};
  WEIR_TRY(parse_scalar(reading.type, text, reading.value));
  recorder_.recall(*tag);
  WEIR_TRY(recorder_.record(site_.clock.now(), {&reading, 1}));
  const std::string_view fault = recorder_.fault_of(*tag);
  return fault.empty() ? Status() : error(Code::kConflict, "tag {}: {}", quote(name), fault);
}

}  // namespace weir::collect
