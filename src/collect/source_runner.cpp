#include "collect/source_runner.h"

#include <algorithm>

#include "base/text.h"
#include "model/id.h"

namespace weir::collect {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr Ticks kFirstRetry = 250ms;
constexpr Ticks kLongestRetry = 5s;

}  // namespace

const SettingList& common_source_settings() {
  static const SettingList settings{
      {"poll", Setting::Kind::kDuration, "1s", "Time between scans.", false, {}, 1},
  };
  return settings;
}

const SettingList& common_tag_settings() {
  static const SettingList settings{
      {.name = "name", .help = "The tag's stream id.", .required = true},
  };
  return settings;
}

Result<SourcePlan> plan_source(const SourceKind& kind, const Settings& source,
                               std::span<const Settings> tags) {
  if (tags.empty()) return source.blame("tag", "a source needs at least one [[source.tag]]");
  SourcePlan plan{source.text("name"), source.get<Ticks>("poll")};
  plan.source = WEIR_TRY(kind.make(source, tags));
  for (const Settings& tag : tags) {
    const std::string& name = tag.text("name");
    if (const Status valid = check_id(name); !valid.ok()) return tag.blame("name", valid.message());
    plan.tags.push_back({name, plan.source->value_type(plan.tags.size())});
  }
  return plan;
}

SourceRunner::SourceRunner(SourcePlan plan, store::Namespace& space, const Clock& clock)
    : plan_(std::move(plan)),
      space_(space),
      clock_(clock),
      recorder_(space, plan_.tags),
      readings_(plan_.tags.size()),
      backoff_(kFirstRetry, kLongestRetry),
      health_("source " + quote(plan_.name)) {}

void SourceRunner::start() {
  due_ = steady_clock::now();
  worker_.emplace("source", [this](const std::stop_token& stop) { return poll(stop); });
}

void SourceRunner::request_stop() {
  if (worker_) worker_->request_stop();
}

Ticks SourceRunner::poll(const std::stop_token& stop) {
  for (Reading& reading : readings_) reading.fault.clear();
  const Status scanned = plan_.source->scan(clock_.now(), readings_, stop);
  if (stop.stop_requested()) return {};
  if (!scanned.ok()) {
    // Without the cause, which varies between attempts and is in the source's status.
    for (Reading& reading : readings_) reading.fault = "no communication";
  }
  const Status stored = recorder_.record(next_timestamp(), readings_);
  if (scanned.ok() && !stored.ok()) ++unstored_scans_;
  health_.set(describe(scanned, stored));

  const auto now = steady_clock::now();
  if (scanned.ok()) {
    backoff_.reset();
    // A scan that overran is followed by one at once, not by a burst.
    due_ = std::max(due_ + plan_.poll, now);
  } else {
    due_ = now + backoff_.next();
  }
  return std::chrono::ceil<Ticks>(due_ - now);
}

// Whole milliseconds, which is all that a poll can claim and compresses far better.
Time SourceRunner::next_timestamp() {
  const Time now = clock_.now();
  const Time rounded = std::chrono::floor<std::chrono::milliseconds>(now);
  return last_timestamp_ = rounded > last_timestamp_ ? rounded : now;
}

Condition SourceRunner::describe(const Status& scanned, const Status& stored) const {
  if (!stored.ok())
    return {State::kDown, fmt::format("cannot store readings: {}", stored.message())};
  if (!scanned.ok()) return {State::kDown, std::string(scanned.message())};
  if (!recorder_.unusable_tag().empty()) return {State::kDegraded, recorder_.unusable_tag()};

  const auto is_bad = [](const Reading& reading) { return !reading.fault.empty(); };
  const auto first = std::ranges::find_if(readings_, is_bad);
  if (first == readings_.end()) return {State::kOk};
  return {State::kDegraded,
          fmt::format("{} of {} tags cannot be read, such as {}: {}",
                      std::ranges::count_if(readings_, is_bad), readings_.size(),
                      quote(plan_.tags[first - readings_.begin()].name), first->fault)};
}

}  // namespace weir::collect
