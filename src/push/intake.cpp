#include "push/intake.h"

#include <thread>

#include "push/pacer.h"
#include "push/spool/parcel_codec.h"

namespace weir::push {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kSpooledAtOnce = 10'000;
constexpr std::size_t kLeastLiveRecords = 100;
// A record is fresh for one push interval and this.
constexpr Ticks kFreshFor = 1s;
// A job with nothing to send still moves its place this often, so that the log can be trimmed.
constexpr Ticks kIdleSaveInterval = 1min;
constexpr Ticks kLongestWaitToCount = 1s;
constexpr const char* kBacklogFull = "the backlog was at max_backlog";

}  // namespace

Intake::Intake(const JobPlan& plan, const Workplace& workplace, Ledger& ledger, Selector& selector)
    : plan_(plan),
      workplace_(workplace),
      ledger_(ledger),
      selector_(selector),
      parcel_records_(std::min<std::size_t>(kSpooledAtOnce, plan.backlog.chunk_records)),
      live_records_(std::max(kLeastLiveRecords, plan.delivery.most_records)),
      topic_(plan.destination.topic),
      saved_at_(workplace.clock.now()) {
  if (plan.trigger.has_deadband()) deadband_.emplace(plan.trigger);
}

bool Intake::allows_direct() const {
  return !plan_.trigger.has_deadband() && !plan_.backlog.live_first &&
         !plan_.destination.topic.varies();
}

Status Intake::begin(bool is_new) {
  const std::lock_guard lock(mutex_);
  needs_first_values_ = is_new;
  needs_adopting_ = true;
  return get_ready();
}

Status Intake::get_ready() {
  if (!is_ready_) {
    selector_.rewind();
    if (deadband_) WEIR_TRY(deadband_->load(ledger_));
    if (plan_.backlog.live_first) {
      WEIR_TRY(ledger_.scan(Lane::kBacklog, [&](const Entry& entry) -> Result<bool> {
        Parcel parcel;
        WEIR_TRY(decode_parcel(entry.content, 0, workplace_.space, parcel));
        for (std::size_t i = 0; i < parcel.size(); ++i) horizon_.include(parcel[i]);
        return true;
      }));
    }
    is_ready_ = true;
  }
  if (needs_first_values_) {
    WEIR_TRY(selector_.update(roster_));
    std::uint64_t version = 0;
    WEIR_TRY(queue_first_values(WEIR_TRY(selector_.streams(version))));
    needs_first_values_ = false;
  }
  if (needs_adopting_) WEIR_TRY(adopt_selection());
  needs_adopting_ = false;
  return {};
}

Status Intake::adopt_selection() {
  const std::string space = workplace_.space.name().key();
  const std::optional<Membership> saved =
      WEIR_TRY(saved_membership(workplace_.system, space, plan_.name));
  if (saved && saved->encode() == plan_.members.encode()) return welcome_locked({});
  if (saved) {
    // What was committed under the earlier selection is still sent, and nothing else of that time.
    JobPlan earlier_plan = plan_;
    earlier_plan.members = *saved;
    Selector earlier(earlier_plan, workplace_.space);
    WEIR_TRY(spool_from(earlier, {}, false));
    WEIR_TRY(earlier.update(roster_));
    roster_.catalog_version = 0;
  }
  WEIR_TRY(welcome_locked({}));
  return save_membership(workplace_.system, space, plan_.members);
}

Status Intake::welcome(const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  WEIR_TRY(get_ready());
  return welcome_locked(stop);
}

Status Intake::welcome_locked(const std::stop_token& stop) {
  Selector::Roster roster = roster_;
  const std::vector<store::StreamHandle> joined = WEIR_TRY(selector_.update(roster));
  if (!joined.empty()) {
    // All that is older in the log comes first, or it would undo these.
    if (!WEIR_TRY(spool_from(selector_, stop, false))) return {};
    WEIR_TRY(queue_first_values(joined));
  }
  roster_ = std::move(roster);
  return {};
}

Status Intake::queue_first_values(std::span<const store::StreamHandle> streams) {
  Status queued = ledger_.edit([&](Ledger::Draft& draft) -> Status {
    // A periodic job's first values are its next sample.
    if (plan_.trigger.sample_interval) return {};
    const Stamp stamp = next_stamp(draft.progress, Provenance::kFirstValue);
    WEIR_TRY(selector_.last_values(streams, stamp, parcel_records_, [&](Parcel parcel) {
      for (std::size_t i = 0; deadband_ && i < parcel.size(); ++i) deadband_->passes(parcel[i]);
      return route(draft, std::move(parcel), true);
    }));
    return deadband_ ? deadband_->save(draft) : Status();
  });
  is_ready_ = queued.ok();
  return queued;
}

Result<std::optional<Selector::Reading>> Intake::read_direct(std::size_t records) {
  const std::lock_guard lock(mutex_);
  WEIR_TRY(get_ready());
  const Progress progress = ledger_.progress();
  if (!progress[Lane::kBacklog].empty()) return std::optional<Selector::Reading>();
  Selector::Reading reading = WEIR_TRY(selector_.read(progress.taken, records));
  if (reading.load.parcel.empty()) WEIR_TRY(take(reading, false));
  return std::optional(std::move(reading));
}

Result<bool> Intake::spool(const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  return spool_locked(stop, true);
}

Status Intake::spool_if_needed(const std::stop_token& stop) {
  if (allows_direct() && link_ != Link::kAway && ledger_.progress()[Lane::kBacklog].empty())
    return {};
  return spool(stop).status();
}

Status Intake::spool_to_count() {
  if (!deadband_) return {};
  // A status waits for a usual turn of another thread, but not for one with a long way to go.
  std::unique_lock lock(mutex_, std::defer_lock);
  for (const auto deadline = Steady::now() + kLongestWaitToCount; !lock.try_lock();) {
    if (Steady::now() > deadline) return {};
    std::this_thread::sleep_for(1ms);
  }
  return spool_locked({}, true).status();
}

bool Intake::has_live_room(const Progress& progress) const {
  return progress[Lane::kLive].records() < live_records_;
}

Result<bool> Intake::spool_locked(const std::stop_token& stop, bool leaves_fresh) {
  WEIR_TRY(get_ready());
  return spool_from(selector_, stop, leaves_fresh);
}

Result<bool> Intake::spool_from(Selector& selector, const std::stop_token& stop,
                                bool leaves_fresh) {
  Selector::Filter filter;
  if (deadband_) filter = [this](const RecordView& record) { return deadband_->passes(record); };

  // Under live-first, what has waited too long goes to the backlog, and then the rest to the live
  // lane.
  const bool sorts = plan_.backlog.live_first && link_ == Link::kUp && leaves_fresh;
  const Time stale =
      sorts ? workplace_.clock.now() - plan_.delivery.push_interval - kFreshFor : kMaxTime;
  for (bool live = false; !stop.stop_requested();) {
    const Progress progress = ledger_.progress();
    if (live && !has_live_room(progress)) return false;
    is_ready_ = !deadband_;  // Until what it has seen is in the ledger, or was nothing.
    Selector::Reading reading = WEIR_TRY(selector.read(
        progress.taken, live ? live_records_ : parcel_records_, filter, live ? kMaxTime : stale));
    const bool found_none = reading.load.parcel.empty() && reading.load.omitted_before.empty() &&
                            reading.lost_commits == 0;
    WEIR_TRY(take(reading, live));
    is_ready_ = true;
    if (reading.caught_up) return true;
    live = live || (sorts && found_none);
  }
  return false;
}

Status Intake::take(Selector::Reading& reading, bool may_go_live) {
  Load& load = reading.load;
  const Time now = workplace_.clock.now();
  const bool is_news =
      !load.parcel.empty() || !load.omitted_before.empty() || reading.lost_commits > 0;
  if (!is_news && (load.end == load.start || abs(now - saved_at_) < kIdleSaveInterval)) return {};
  saved_at_ = now;
  return ledger_.edit([&](Ledger::Draft& draft) -> Status {
    Progress& progress = draft.progress;
    if (progress.taken != load.start) return {};  // The sender has settled some meanwhile.
    progress.taken = load.end;
    progress.taken_records += load.parcel.size();
    progress.omitted += load.omitted_before.size();
    draft.lose({reading.lost_commits, {}, "their commits were damaged on disk"});
    if (deadband_) WEIR_TRY(deadband_->save(draft));
    // What an earlier deadband remembered is no longer what was sent last.
    if (!deadband_) progress[Lane::kDeadband].head = progress[Lane::kDeadband].tail;
    return route(draft, std::move(load.parcel), may_go_live);
  });
}

Stamp Intake::next_stamp(Progress& progress, Provenance provenance) const {
  progress.stamped = std::max(progress.stamped + Ticks(1), workplace_.clock.now());
  return {progress.taken.commit, progress.stamped, provenance,
          static_cast<std::uint32_t>(hash_bytes(fold_case(plan_.name)))};
}

Status Intake::route(Ledger::Draft& draft, Parcel parcel, bool may_go_live) {
  if (parcel.empty()) return {};
  topic_.group(parcel);
  if (!plan_.backlog.live_first) return store_in_backlog(draft, parcel);

  if (draft.progress[Lane::kBacklog].empty()) horizon_.clear();
  may_go_live = may_go_live && link_ == Link::kUp && has_live_room(draft.progress);
  Parcel live;
  Parcel behind;
  for (std::size_t i = 0; i < parcel.size(); ++i) {
    const bool passes = may_go_live && horizon_.lets_pass(parcel[i]);
    if (!passes) horizon_.include(parcel[i]);
    (passes ? live : behind).add(parcel[i]);
  }
  WEIR_TRY(draft.put(Lane::kLive, live));
  return store_in_backlog(draft, behind);
}

Status Intake::store_in_backlog(Ledger::Draft& draft, const Parcel& parcel) {
  const Extent& backlog = draft.progress[Lane::kBacklog];
  const std::uint64_t most = plan_.backlog.most_bytes.value_or(UINT64_MAX);
  if (!plan_.backlog.drops_oldest && backlog.bytes() >= most) {
    draft.lose({parcel.size(), parcel.times(0, parcel.size()), kBacklogFull});
    return {};
  }
  WEIR_TRY(draft.put(Lane::kBacklog, parcel));
  while (plan_.backlog.drops_oldest && backlog.bytes() > most &&
         backlog.head.entry + 1 < backlog.tail.entry) {
    if (const auto oldest = WEIR_TRY(draft.pop(Lane::kBacklog)))
      draft.lose({oldest->records, oldest->times, kBacklogFull});
  }
  return {};
}

Status Intake::sample(const std::stop_token& stop) {
  const std::lock_guard lock(mutex_);
  // The corrections so far come first.
  if (!WEIR_TRY(spool_locked(stop, false))) return {};
  Status sampled = ledger_.edit([&](Ledger::Draft& draft) -> Status {
    const Stamp stamp = next_stamp(draft.progress, Provenance::kSample);
    WEIR_TRY(selector_.last_values(stamp, parcel_records_, [&](Parcel parcel) {
      for (std::size_t i = 0; i < parcel.size(); ++i) deadband_->note_sample(parcel[i]);
      return route(draft, std::move(parcel), true);
    }));
    return deadband_->save(draft);
  });
  is_ready_ = sampled.ok();
  return sampled;
}

Result<std::uint64_t> Intake::resend_window(const TimeRange& times) {
  const std::lock_guard lock(mutex_);
  // All that is older in the log comes first, or it would undo what history says.
  WEIR_TRY(spool_locked({}, false));
  Stamp stamp;
  WEIR_TRY(ledger_.edit([&](Ledger::Draft& draft) {
    stamp = next_stamp(draft.progress, Provenance::kWindow);
    return Status();
  }));
  std::uint64_t queued = 0;
  WEIR_TRY(selector_.window(times, stamp, parcel_records_, [&](Parcel parcel) {
    queued += parcel.size();
    return ledger_.edit(
        [&](Ledger::Draft& draft) { return route(draft, std::move(parcel), false); });
  }));
  return queued;
}

Result<std::uint64_t> Intake::resend_parked() {
  std::uint64_t queued = 0;
  WEIR_TRY(ledger_.edit([&](Ledger::Draft& draft) -> Status {
    while (!draft.progress[Lane::kParked].empty()) {
      Parcel parcel;
      while (parcel.size() < parcel_records_ && parcel.bytes < plan_.delivery.most_bytes) {
        const std::optional<Entry> entry = WEIR_TRY(draft.pop(Lane::kParked));
        if (!entry) break;
        WEIR_TRY(decode_parcel(entry->content, 0, workplace_.space, parcel));
      }
      // Where the receiver stores by key, an old record would overwrite its own correction.
      if (plan_.destination.keeps_definitions) parcel = WEIR_TRY(selector_.refreshed(parcel));
      queued += parcel.size();
      WEIR_TRY(draft.put(Lane::kResent, parcel));
    }
    return {};
  }));
  return queued;
}

Result<std::uint64_t> Intake::drop(std::span<const Lane> lanes, const std::string& cause) {
  std::uint64_t dropped = 0;
  const Progress progress = ledger_.progress();
  if (std::ranges::all_of(lanes, [&](Lane lane) { return progress[lane].empty(); })) return dropped;
  WEIR_TRY(ledger_.edit([&](Ledger::Draft& draft) -> Status {
    for (const Lane lane : lanes) {
      while (const std::optional<Entry> entry = WEIR_TRY(draft.pop(lane))) {
        dropped += entry->records;
        draft.lose({entry->records, entry->times, cause});
      }
    }
    return {};
  }));
  return dropped;
}

}  // namespace weir::push
