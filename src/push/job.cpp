#include "push/job.h"

#include "base/text.h"

namespace weir::push {
namespace {

using namespace std::chrono_literals;

constexpr Ticks kLongestRetry = 5s;
constexpr Ticks kLongestPause = 1s;
// A job with nothing to send still moves its place this often, so that the log can be trimmed.
constexpr auto kIdleSaveInterval = 1min;

}  // namespace

Job::Job(JobPlan plan, store::SystemLog& system, store::Namespace& space)
    : plan_(std::move(plan)),
      space_(space),
      ledger_(system, space, plan_.name, plan_.selection),
      payload_(plan_.most_records, plan_.most_bytes),
      backoff_(plan_.retry_delay, kLongestRetry),
      health_("job " + quote(plan_.name), {plan_.active ? State::kStarting : State::kInactive}) {}

void Job::start() {
  if (plan_.active)
    worker_.emplace("job", [this](const std::stop_token& stop) { return step(stop); });
}

void Job::request_stop() {
  if (worker_) worker_->request_stop();
}

Ticks Job::step(const std::stop_token& stop) {
  const Steady::time_point began = Steady::now();
  Status status = plan_.destination->prepare(stop);
  if (status.ok() && began >= due_) status = deliver(stop);
  if (stop.stop_requested()) return {};

  if (!status.ok()) {
    health_.set({State::kDown, std::string(status.message())});
    // Keeps up with the backlog, so that no request for the status has to count it all.
    static_cast<void>(ledger_.tally());
    return backoff_.next();
  }
  health_.set({State::kOk});
  backoff_.reset();
  if (began >= due_) due_ = began + plan_.push_interval;
  return std::min(kLongestPause, std::chrono::ceil<Ticks>(due_ - Steady::now()));
}

Status Job::deliver(const std::stop_token& stop) {
  for (bool caught_up = false; !caught_up && !stop.stop_requested();) {
    payload_.clear();
    const feed::ReadOutcome outcome = WEIR_TRY(feed::read_changes(
        space_, Principal::hub(), *plan_.selection, std::max(searched_, ledger_.confirmed()),
        [&](const feed::Update& update) { return payload_.add(update); }));

    if (payload_.records() > 0) {
      WEIR_TRY(plan_.destination->send(payload_.finish(), stop));
      health_.set({State::kOk});  // A long backlog is no fault.
    }
    searched_ = outcome.mark;
    const bool is_overdue = Steady::now() - confirmed_at_ >= kIdleSaveInterval;
    if (searched_ != ledger_.confirmed() && (payload_.records() > 0 || is_overdue)) {
      confirmed_at_ = Steady::now();
      WEIR_TRY(ledger_.confirm(searched_, payload_.records()));
    }
    if (outcome.lost_commits > 0) {
      WEIR_TRY(ledger_.write_off(outcome.past_loss, outcome.lost_commits, "were damaged on disk"));
    }
    caught_up = outcome.caught_up;
  }
  return {};
}

JobStatus Job::status() {
  const Result<Tally> tally = ledger_.tally();
  if (!tally.ok()) return {plan_.name, {State::kDown, std::string(tally.status().message())}};
  JobStatus status{plan_.name, health_.get(), *tally};
  if (status.condition.message.empty()) status.condition.message = tally->loss;
  return status;
}

}  // namespace weir::push
