#include "push/sender.h"

namespace weir::push {
namespace {

using namespace std::chrono_literals;

constexpr Ticks kLongestPause = 1s;
constexpr std::size_t kLeastLoadRecords = 5'000;
constexpr std::size_t kAnnouncedAtOnce = 5'000;
// A destination that is this much behind gets a backlog, so that it does not hold up the log.
constexpr Ticks kLongestLag = 1min;

Ticks pause_until(Steady::time_point time) {
  return std::min(kLongestPause, std::chrono::ceil<Ticks>(time - Steady::now()));
}

}  // namespace

Sender::Sender(const JobPlan& plan, const Workplace& workplace, Ledger& ledger, Selector& selector,
               Intake& intake)
    : plan_(plan),
      workplace_(workplace),
      ledger_(ledger),
      selector_(selector),
      intake_(intake),
      load_records_((kLeastLoadRecords + plan.delivery.most_records - 1) /
                    plan.delivery.most_records * plan.delivery.most_records),
      health_("job " + quote(plan.name)),
      shipper_(plan, workplace, ledger),
      status_tags_(plan, workplace),
      backoff_(plan.delivery.retry_delay, plan.delivery.old_data_interval) {}

std::unique_ptr<Destination> Sender::new_destination() const {
  const auto last_values = [this]() -> Result<Parcel> {
    Parcel all;
    WEIR_TRY(selector_.last_values({}, kLeastLoadRecords, [&](const Parcel& part) {
      for (std::size_t i = 0; i < part.size(); ++i) all.add(part[i]);
      return Status();
    }));
    return all;
  };
  const Progress progress = ledger_.progress();
  return plan_.destination.make({workplace_.clock, *plan_.format, plan_.payload, plan_.name,
                                 progress.taken.commit.log_id, progress.newest_delivered,
                                 last_values});
}

Status Sender::use_destination(const std::function<Status(Destination&)>& use) {
  std::unique_lock turn(turn_mutex_);
  const std::lock_guard lock(destination_mutex_);
  turn.unlock();
  if (!destination_) destination_ = new_destination();
  return use(*destination_);
}

Status Sender::test() {
  return use_destination([&](Destination& destination) {
    Status outcome = destination.test({});
    if (!plan_.active) destination_.reset();
    return outcome;
  });
}

Ticks Sender::step(const std::stop_token& stop) {
  if (ledger_.progress().paused) return rest();
  const Steady::time_point began = Steady::now();
  if (is_hurried_.exchange(false)) due_ = retry_at_ = began;
  if (began < retry_at_) {
    status_tags_.write();
    return pause_until(retry_at_);
  }

  Status status =
      use_destination([&](Destination& destination) { return destination.prepare(stop); });
  if (status.ok() && !last_send_failed_) {
    health_.set({State::kOk});
    status_tags_.note_recovery();
    intake_.set_link(Intake::Link::kUp);
    failures_ = 0;
  }
  if (status.ok() && began >= due_) status = deliver(stop);
  if (stop.stop_requested()) {
    status_tags_.write(true);
    return {};
  }
  if (!status.ok()) return back_off(status, stop);
  status_tags_.write();
  return pause_until(due_);
}

Ticks Sender::rest() {
  intake_.set_link(Intake::Link::kAway);
  status_tags_.write();
  const std::lock_guard lock(destination_mutex_);
  destination_.reset();
  announced_version_ = 0;
  return kLongestPause;
}

Ticks Sender::back_off(const Status& failure, const std::stop_token& stop) {
  health_.set({State::kDown, std::string(failure.message())});
  status_tags_.note_failure(failure.message());
  status_tags_.write();
  if (++failures_ == 1) backoff_.reset();
  const bool gives_up = failures_ > plan_.delivery.most_retries;
  const Ticks pause = gives_up ? backoff_.next() : plan_.delivery.retry_delay;
  due_ = retry_at_ = Steady::now() + std::max(pause, std::exchange(retry_after_, {}));

  intake_.set_link(gives_up ? Intake::Link::kAway : Intake::Link::kRetrying);
  // What cannot be spooled stays in the log, and the intake's own thread reports it.
  if (gives_up || plan_.backlog.live_first) static_cast<void>(intake_.spool(stop));
  if (gives_up && !plan_.backlog.store_and_forward) {
    static_cast<void>(
        intake_.drop(kWaitingLanes, "the destination was down and store_and_forward is off"));
    intake_.set_link(Intake::Link::kRetrying);
    failures_ = 0;
  }
  return pause_until(retry_at_);
}

Status Sender::deliver(const std::stop_token& stop) {
  due_ = Steady::now() + plan_.delivery.push_interval;
  log_is_read_ = false;
  bool is_spooled = intake_.allows_direct();
  for (bool more = true; more && !stop.stop_requested();) {
    const Progress progress = ledger_.progress();
    if (progress.paused) return {};
    if (plan_.backlog.live_first && Steady::now() >= due_) {
      due_ = Steady::now() + plan_.delivery.push_interval;
      is_spooled = false;
    }
    if (!is_spooled) {
      // With a full disk, sending the backlog is what makes room.
      const Result<bool> all = intake_.spool(stop);
      if (!all.ok() && progress.spooled_records() == 0) return all.status();
      is_spooled = !all.ok() || *all;
    }
    more = WEIR_TRY(send_from_lanes(stop)) || !is_spooled ||
           (intake_.allows_direct() && WEIR_TRY(send_from_log(stop)));
    status_tags_.write();
  }
  return plan_.destination.keeps_definitions && !stop.stop_requested() ? announce(stop) : Status();
}

Result<Load*> Sender::next_load(Lane lane) {
  Load& load = lane_loads_.at(static_cast<std::size_t>(lane));
  if (ledger_.is_next(load)) return &load;
  load = ledger_.progress()[lane].empty() ? Load() : WEIR_TRY(ledger_.load(lane, load_records_));
  return load.is_settled() ? nullptr : &load;
}

Result<bool> Sender::send_from_lanes(const std::stop_token& stop) {
  // The backlog may correct what is in the live lane, so all that is there by now goes first.
  Load* older = WEIR_TRY(next_load(Lane::kBacklog));
  if (older == nullptr) older = WEIR_TRY(next_load(Lane::kResent));
  const Extent live = ledger_.progress()[Lane::kLive];
  while (ledger_.progress()[Lane::kLive].head.records < live.tail.records) {
    if (stop.stop_requested() || ledger_.progress().paused) return false;
    if (Load* fresh = WEIR_TRY(next_load(Lane::kLive))) WEIR_TRY(ship(*fresh, stop));
  }
  if (older != nullptr && ledger_.is_next(*older)) WEIR_TRY(ship(*older, stop));
  return older != nullptr;
}

Result<bool> Sender::send_from_log(const std::stop_token& stop) {
  if (!ledger_.is_next(log_load_)) {
    log_load_ = {};
    if (log_is_read_) return false;
    std::optional<Selector::Reading> reading = WEIR_TRY(intake_.read_direct(load_records_));
    if (!reading) return true;
    log_is_read_ = reading->caught_up;
    log_load_ = std::move(reading->load);
    if (log_load_.is_settled()) return true;
  }
  const Ticks lag = workplace_.clock.now() - log_load_.parcel[log_load_.settled].stamp.time;
  if (lag > plan_.delivery.push_interval + kLongestLag && intake_.spool(stop).ok()) return true;
  WEIR_TRY(ship(log_load_, stop));
  return true;
}

Status Sender::ship(Load& load, const std::stop_token& stop) {
  if (ledger_.progress().paused) return {};
  Course course = Course::kInOrder;
  if (load.lane == Lane::kLive) course = Course::kLive;
  if (load.lane == Lane::kResent) course = Course::kResent;
  if (load.lane == Lane::kBacklog && plan_.backlog.live_first) course = Course::kCatchUp;

  return use_destination([&](Destination& destination) {
    const std::size_t first = load.settled;
    const Receipt receipt = shipper_.ship(destination, load, course, stop);
    if (receipt.confirmed > 0)
      status_tags_.note_delivery(load.parcel, first, first + receipt.confirmed);
    retry_after_ = receipt.retry_after;
    last_send_failed_ = !receipt.status.ok();
    if (last_send_failed_) return receipt.status;
    failures_ = 0;
    health_.set({State::kOk});  // A long backlog is no fault.
    intake_.set_link(Intake::Link::kUp);
    return Status();
  });
}

// Records bring their definitions with them. This is for those that change without any.
Status Sender::announce(const std::stop_token& stop) {
  std::uint64_t version = announced_version_;
  const std::vector<store::StreamHandle> streams = WEIR_TRY(selector_.streams(version));
  for (std::size_t next = 0; next < streams.size(); next += kAnnouncedAtOnce) {
    const auto some =
        std::span(streams).subspan(next, std::min(kAnnouncedAtOnce, streams.size() - next));
    const Status told =
        use_destination([&](Destination& destination) { return destination.announce(some, stop); });
    // A definition that is refused shows when its stream has a record to park.
    if (told.code() == Code::kInvalid) continue;
    last_send_failed_ = !told.ok();
    WEIR_TRY(told);
  }
  announced_version_ = version;
  return {};
}

}  // namespace weir::push
