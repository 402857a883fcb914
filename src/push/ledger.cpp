#include "push/ledger.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/logging.h"
#include "base/text.h"
#include "push/spool/parcel_codec.h"

namespace weir::push {
namespace {

constexpr std::array<const char*, kLanes> kLaneNames{"backlog", "live", "resent", "parked",
                                                     "deadband"};
constexpr std::size_t kLoadBytes = 8 * limits::kMiB;

// Readable, and yet different for every name.
std::string folder_name(std::string_view job_name) {
  const std::string folded = fold_case(job_name);
  std::string plain = folded.substr(0, 40);
  std::ranges::replace_if(plain, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); }, '_');
  return fmt::format("{}-{:016x}", plain, hash_bytes(folded));
}

std::string membership_key(std::string_view space, std::string_view job) {
  return fmt::format("job-selection/{}/{}", space, fold_case(job));
}

}  // namespace

Result<std::optional<Membership>> saved_membership(const store::SystemLog& system,
                                                   std::string_view space, std::string_view job) {
  const std::optional<std::string> stored = system.get(membership_key(space, job));
  if (!stored) return std::optional<Membership>();
  return std::optional(WEIR_TRY(Membership::decode(std::string(job), *stored)));
}

Status save_membership(store::SystemLog& system, std::string_view space,
                       const Membership& members) {
  return system.commit({{membership_key(space, members.job), members.encode()}});
}

Status Ledger::Draft::put(Lane lane, Entry entry) {
  entry.start = progress[lane].tail;
  WEIR_TRY(ledger_.queue(lane).put(entry));
  progress[lane].tail = entry.end();
  return {};
}

Status Ledger::Draft::put(Lane lane, const Parcel& parcel, std::string note) {
  if (parcel.empty()) return {};
  return put(lane, Entry{{},
                         parcel.size(),
                         parcel.stamps.front().time,
                         parcel.times(0, parcel.size()),
                         std::move(note),
                         encode_parcel(parcel)});
}

Result<std::optional<Entry>> Ledger::Draft::front(Lane lane) {
  Extent& extent = progress[lane];
  std::optional<Entry> entry =
      WEIR_TRY(ledger_.queue(lane).find(extent.head.entry, extent.tail.entry));
  const Offset next = entry ? entry->start : extent.tail;
  if (next.entry == extent.head.entry) return entry;
  lose({next.records - extent.head.records, {}, "their chunk file was damaged"});
  extent.head = next;
  return entry;
}

Result<std::optional<Entry>> Ledger::Draft::pop(Lane lane) {
  std::optional<Entry> entry = WEIR_TRY(front(lane));
  if (!entry) return entry;
  const Offset end = entry->end();
  entry->records = end.records - progress[lane].head.records;
  progress[lane].head = end;
  return entry;
}

void Ledger::Draft::lose(Loss loss) {
  if (loss.records == 0) return;
  const bool continued =
      std::exchange(ledger_.delivered_at_last_loss_, progress.delivered) == progress.delivered;
  if (!continued) warn("job {} is losing records, as {}", quote(ledger_.name_), loss.cause);
  progress.lose(std::move(loss), continued);
}

Ledger::Ledger(const Workplace& workplace, std::string_view job_name, ChunkLimits chunks)
    : workplace_(workplace),
      name_(job_name),
      key_(fmt::format("job/{}/{}", workplace.space.name().key(), fold_case(job_name))) {
  const std::string folder = fmt::format("{}/jobs/{}/{}", workplace.data_folder,
                                         workplace.space.name().key(), folder_name(job_name));
  queues_.reserve(kLanes);
  for (const char* lane : kLaneNames) queues_.emplace_back(workplace.files, folder, lane, chunks);
}

Result<bool> Ledger::open() {
  for (ChunkQueue& each : queues_) WEIR_TRY(each.open());
  hold_ = workplace_.space.hold_log(0);
  const auto saved = workplace_.system.get(key_);
  if (saved) {
    progress_ = WEIR_TRY(decode_progress(*saved));
    WEIR_TRY(find_place_in_log());
  } else {
    progress_.taken = WEIR_TRY(feed::mark_now(workplace_.space, Principal::hub()));
  }
  hold_->advance(progress_.taken.last_whole_commit());
  return saved.has_value();
}

Status Ledger::find_place_in_log() {
  const store::CommitReader log = WEIR_TRY(workplace_.space.commits(Principal::hub()));
  feed::Mark& mark = progress_.taken;
  const auto surviving = log.surviving(mark.commit);
  const std::uint64_t needed_after = mark.last_whole_commit();
  if (surviving && (surviving != mark.commit || needed_after >= log.start().sequence)) {
    // If what the job took last is gone from the log, all that follows the break is new to it.
    if (*surviving != mark.commit) mark = {*surviving};
    return {};
  }
  return edit([&](Draft& draft) {
    draft.lose({std::max(log.start().sequence, needed_after + 1) - needed_after,
                {},
                "their commits left the log while the job was not configured"});
    draft.progress.taken = {log.start()};
    return Status();
  });
}

Progress Ledger::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

Status Ledger::edit(const std::function<Status(Draft&)>& change) {
  const std::lock_guard editing(edit_mutex_);
  Draft draft(*this);
  WEIR_TRY(change(draft));
  return apply(draft);
}

Status Ledger::apply(Draft& draft) {
  Status saved = workplace_.system.commit({{key_, encode_progress(draft.progress)}});
  {
    const std::lock_guard lock(mutex_);
    progress_ = std::move(draft.progress);
  }
  WEIR_TRY(saved);
  if (hold_) hold_->advance(progress_.taken.last_whole_commit());
  for (std::size_t lane = 0; lane < kLanes; ++lane) queues_[lane].trim(progress_.lanes.at(lane));
  return {};
}

Result<Load> Ledger::load(Lane lane, std::size_t records) {
  const std::lock_guard editing(edit_mutex_);
  Draft draft(*this);
  std::optional<Entry> entry = WEIR_TRY(draft.front(lane));
  const Extent extent = draft.progress[lane];
  if (extent.head != progress_[lane].head) WEIR_TRY(apply(draft));

  Load load{.lane = lane, .offsets = {extent.head}};
  // Stops at a gap, which the next load accounts for.
  while (entry && entry->start.entry == load.offsets.back().entry) {
    const std::size_t skip = load.offsets.back().records - entry->start.records;
    WEIR_TRY(decode_parcel(entry->content, skip, workplace_.space, load.parcel));
    load.offsets.push_back(entry->end());
    if (load.parcel.size() >= records || load.parcel.bytes >= kLoadBytes) break;
    entry = WEIR_TRY(queue(lane).find(entry->start.entry + 1, extent.tail.entry));
  }
  return load;
}

bool Ledger::is_next(const Load& load) const {
  const std::lock_guard lock(mutex_);
  if (load.is_settled()) return false;
  if (!load.lane) return progress_.taken == load.start;
  return progress_[*load.lane].head.records == load.offsets.front().records + load.settled;
}

Status Ledger::settle(Load& load, std::size_t count, std::optional<std::string> parked_for) {
  const std::lock_guard editing(edit_mutex_);
  Draft draft(*this);
  Progress& progress = draft.progress;
  const std::size_t settled = load.settled + count;

  if (load.lane) {
    Offset& head = progress[*load.lane].head;
    const std::uint64_t first = load.offsets.front().records;
    // These were dropped from a full backlog while they were on their way.
    progress.recover(std::min<std::uint64_t>(count, head.records - first - load.settled));
    if (head.records < first + settled) {
      head =
          *std::prev(std::ranges::upper_bound(load.offsets, first + settled, {}, &Offset::records));
      head.records = first + settled;
    }
  } else {
    // They were spooled while they were on their way, and so will be sent again.
    if (progress.taken != load.start) return {};
    // Just before the next record, so that each omitted one is passed exactly once.
    progress.taken = load.end;
    if (settled < load.parcel.size()) {
      progress.taken = {load.parcel[settled].stamp.position, load.parcel[settled].ordinal};
    }
    progress.taken_records += count;
    progress[Lane::kDeadband].head = progress[Lane::kDeadband].tail;  // As in the intake.
    progress.omitted += std::ranges::count_if(load.omitted_before, [&](std::size_t next) {
      return next <= settled && (next > load.settled || load.settled == 0);
    });
  }
  if (parked_for) {
    WEIR_TRY(draft.put(Lane::kParked, load.parcel.slice(load.settled, settled), *parked_for));
    progress.parked_in_a_row += count;
  } else if (count > 0) {
    progress.parked_in_a_row = 0;
    progress.delivered += count;
    progress.newest_delivered =
        std::max(progress.newest_delivered, record_id(load.parcel[settled - 1]));
  }
  load.settled = settled;
  load.start = progress.taken;
  return apply(draft);
}

Status Ledger::scan(Lane lane, const std::function<Result<bool>(const Entry&)>& visit) {
  const Extent extent = progress()[lane];
  for (std::uint64_t next = extent.head.entry; next < extent.tail.entry;) {
    std::unique_lock editing(edit_mutex_);
    const std::optional<Entry> entry = WEIR_TRY(queue(lane).find(next, extent.tail.entry));
    editing.unlock();
    if (!entry || !WEIR_TRY(visit(*entry))) break;
    next = entry->start.entry + 1;
  }
  return {};
}

std::optional<Time> Ledger::oldest_spooled() {
  std::optional<Time> oldest;
  for (const Lane lane : kWaitingLanes) {
    // A chunk that cannot be read shows when it is sent.
    static_cast<void>(scan(lane, [&](const Entry& entry) {
      oldest = std::min(oldest.value_or(kMaxTime), entry.since);
      return false;
    }));
  }
  return oldest;
}

}  // namespace weir::push
