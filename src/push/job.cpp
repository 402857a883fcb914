#include "push/job.h"

#include "base/limits.h"
#include "push/payload/formats.h"
#include "push/spool/parcel_codec.h"

namespace weir::push {
namespace {

using namespace std::chrono_literals;

constexpr Ticks kIntakeInterval = 1s;
constexpr std::uint64_t kChunkBytes = 64 * limits::kMiB;
// Only whole files are removed, so a capped backlog has at least this many.
constexpr std::uint64_t kChunksUnderCap = 8;
// So many in a row are not bad records, but a destination that takes none.
constexpr std::uint64_t kRefusalsThatAreAFault = 10;
constexpr std::size_t kCountedAtOnce = 50'000;

ChunkLimits chunk_limits(const BacklogPlan& plan) {
  return {plan.chunk_records,
          std::min(kChunkBytes, plan.most_bytes.value_or(UINT64_MAX) / kChunksUnderCap)};
}

std::string remark_on(const Tally& tally) {
  if (tally.parked > 0)
    return fmt::format("{} record(s) are parked; `weir jobs parked` shows why", tally.parked);
  if (tally.losses.empty()) return "";
  const Loss& loss = tally.losses.back();
  return fmt::format("{} record(s) were never sent, as {}", loss.records, loss.cause);
}

}  // namespace

Job::Job(JobPlan plan, Workplace workplace)
    : plan_(std::move(plan)),
      workplace_(std::move(workplace)),
      ledger_(workplace_, plan_.name, chunk_limits(plan_.backlog)),
      selector_(plan_, workplace_.space),
      intake_(plan_, workplace_, ledger_, selector_),
      sender_(plan_, workplace_, ledger_, selector_, intake_),
      intake_health_("the backlog of job " + quote(plan_.name), {State::kOk}) {}

Status Job::open() {
  has_place_ = WEIR_TRY(ledger_.open().with_context("job " + quote(plan_.name)));
  if (!plan_.active) intake_.set_link(Intake::Link::kAway);
  if (!plan_.active && !has_place_) ledger_.release_log();
  return {};
}

void Job::begin() {
  if (!plan_.active && !has_place_) return;
  // The intake tries again, and its thread reports a failure.
  static_cast<void>(intake_.begin(!std::exchange(has_place_, true)));
}

void Job::start() {
  if (!has_place_) return;
  sample_due_ = Steady::now();
  intake_worker_.emplace("job-intake",
                         [this](const std::stop_token& stop) { return take_in(stop); });
  if (plan_.active)
    send_worker_.emplace("job", [this](const std::stop_token& stop) { return sender_.step(stop); });
}

void Job::request_stop() {
  if (intake_worker_) intake_worker_->request_stop();
  if (send_worker_) send_worker_->request_stop();
}

void Job::stop() {
  send_worker_.reset();
  intake_worker_.reset();
}

std::uint64_t Job::leave() {
  stop();
  if (!has_place_) return 0;
  // What cannot be stored is counted as lost if the job comes back too late for it.
  static_cast<void>(intake_.spool({}));
  const Progress progress = ledger_.progress();
  return progress.spooled_records() + progress[Lane::kParked].records();
}

Ticks Job::take_in(const std::stop_token& stop) {
  const std::optional<Ticks> interval = plan_.active ? plan_.trigger.sample_interval : std::nullopt;
  const bool is_sample_due = interval && Steady::now() >= sample_due_;
  Status status = is_sample_due ? intake_.sample(stop) : intake_.spool_if_needed(stop);
  if (status.ok()) status = intake_.welcome(stop);
  intake_health_.set({status.ok() ? State::kOk : State::kDegraded, std::string(status.message())});
  if (!interval) return kIntakeInterval;
  // Samples keep their rhythm, and one that is late is not made up for.
  if (is_sample_due) sample_due_ += *interval * (1 + (Steady::now() - sample_due_) / *interval);
  return std::min(kIntakeInterval, std::chrono::ceil<Ticks>(sample_due_ - Steady::now()));
}

Result<Tally> Job::tally() {
  if (!has_place_) return Tally();
  static_cast<void>(intake_.spool_to_count());
  const Progress progress = ledger_.progress();
  const Selector::Unread unread =
      plan_.trigger.has_deadband() ? Selector::Unread() : WEIR_TRY(selector_.count(progress));
  Tally tally{.delivered = progress.delivered,
              .waiting = progress.spooled_records() + unread.records,
              .parked = progress[Lane::kParked].records(),
              .lost = progress.lost,
              .omitted = progress.omitted,
              .losses = progress.losses,
              .backlog_bytes = progress.spooled_bytes()};
  if (tally.waiting == 0) return tally;

  const Time now = workplace_.clock.now();
  const Ticks age =
      now - std::min({now, ledger_.oldest_spooled().value_or(now), unread.since.value_or(now)});
  tally.oldest_waiting = age;
  const Result<std::uint64_t> free = workplace_.files.free_bytes(workplace_.data_folder);
  if (tally.backlog_bytes > 0 && free.ok()) {
    const std::uint64_t most = plan_.backlog.most_bytes.value_or(UINT64_MAX);
    const auto room =
        static_cast<double>(std::min(*free, most - std::min(most, tally.backlog_bytes)));
    const double ticks =
        static_cast<double>(age.count()) * room / static_cast<double>(tally.backlog_bytes);
    tally.full_in =
        Ticks(static_cast<std::int64_t>(std::min(ticks, static_cast<double>(ticks_of(kMaxTime)))));
  }
  return tally;
}

JobStatus Job::status() {
  JobStatus status{plan_.name,
                   sender_.condition(),
                   {},
                   ledger_.progress().paused,
                   plan_.description,
                   plan_.destination_type,
                   plan_.format->name,
                   plan_.destination.caveat};
  Condition& condition = status.condition;
  if (!plan_.active || status.paused) condition = {State::kInactive, status.paused ? "paused" : ""};
  if (const Condition intake = intake_health_.get(); intake.state != State::kOk) {
    if (condition.state == State::kOk) condition.state = intake.state;
    condition.message += (condition.message.empty() ? "" : "; ") + intake.message;
  }
  Result<Tally> counted = tally();
  // The job may have moved on, and the log been trimmed, under the count.
  if (counted.status().code() == Code::kGone) counted = tally();
  if (counted.ok()) {
    status.tally = *std::move(counted);
  } else {
    condition = {State::kDown, std::string(counted.status().message())};
  }
  if (condition.state == State::kOk && status.tally.parked > 0 &&
      ledger_.progress().parked_in_a_row >= kRefusalsThatAreAFault) {
    condition.state = State::kDegraded;
  }
  if (condition.message.empty()) condition.message = remark_on(status.tally);
  return status;
}

Status Job::check_has_place() const {
  return has_place_ ? Status()
                    : error(Code::kConflict, "job {} has never been active", quote(plan_.name));
}

Result<std::uint64_t> Job::hurried(Result<std::uint64_t> queued) {
  sender_.hurry();
  if (send_worker_) send_worker_->wake();
  return queued;
}

Status Job::set_paused(bool paused) {
  WEIR_TRY(check_has_place());
  WEIR_TRY(ledger_.edit([&](Ledger::Draft& draft) {
    draft.progress.paused = paused;
    return Status();
  }));
  return hurried(0).status();
}

Result<Message> Job::preview(std::size_t records) {
  Parcel first;
  const Stamp stamp{ledger_.progress().taken.commit, workplace_.clock.now(),
                    plan_.trigger.sample_interval ? Provenance::kSample : Provenance::kFirstValue};
  const Status read = selector_.last_values(stamp, std::min(records, plan_.delivery.most_records),
                                            [&](Parcel parcel) {
                                              first = std::move(parcel);
                                              return Status(Code::kGone, "one is enough");
                                            });
  if (first.empty()) {
    WEIR_TRY(read);
    return error(Code::kNotFound, "no stream that job {} selects has a value yet",
                 quote(plan_.name));
  }
  Topic topic = plan_.destination.topic;
  topic.group(first);
  Message message{0, 1, topic.of(first[0].stream)};
  while (message.end < first.size() && topic.of(first[message.end].stream) == message.topic)
    ++message.end;
  message.end = sender_.new_destination()->payload().write(
      {first, 0, message.end, plan_.delivery.most_bytes}, message.body);
  return message;
}

Result<std::vector<ParkedRecord>> Job::parked(std::size_t most) {
  std::vector<ParkedRecord> records;
  const std::unique_ptr<Payload> typed = typed_format().make({});
  WEIR_TRY(ledger_.scan(Lane::kParked, [&](const Entry& entry) -> Result<bool> {
    if (records.size() == most) return false;
    Parcel parcel;
    WEIR_TRY(decode_parcel(entry.content, 0, workplace_.space, parcel));
    Buffer array;
    typed->write({parcel, 0, 1, SIZE_MAX}, array);
    records.push_back({entry.note, std::string(array.view().substr(1, array.size() - 2))});
    return true;
  }));
  return records;
}

Result<StreamTally> Job::tally_of(std::string_view stream) {
  StreamTally tally;
  if (!has_place_) return tally;
  static_cast<void>(intake_.spool_to_count());
  const auto count = [&](const Parcel& parcel) {
    return std::ranges::count_if(parcel.records, [&](const Record& record) {
      return same_name(parcel.streams[record.stream]->id(), stream);
    });
  };
  const Progress progress = ledger_.progress();
  for (const Lane lane : {Lane::kLive, Lane::kResent, Lane::kBacklog, Lane::kParked}) {
    WEIR_TRY(ledger_.scan(lane, [&](const Entry& entry) -> Result<bool> {
      if (entry.start.entry >= progress[lane].tail.entry) return false;
      Parcel parcel;
      const std::uint64_t head = std::max(progress[lane].head.records, entry.start.records);
      WEIR_TRY(decode_parcel(entry.content, head - entry.start.records, workplace_.space, parcel));
      const auto found = count(parcel);
      (lane == Lane::kParked ? tally.parked : tally.waiting) += found;
      if (lane == Lane::kParked && found > 0) tally.parked_for = entry.note;
      return true;
    }));
  }
  // One of its own, so that the job's search is left as it is.
  Selector selector(plan_, workplace_.space);
  feed::Mark mark = progress.taken;
  for (bool caught_up = plan_.trigger.has_deadband(); !caught_up;) {
    const Selector::Reading reading = WEIR_TRY(selector.read(mark, kCountedAtOnce));
    tally.waiting += count(reading.load.parcel);
    mark = reading.load.end;
    caught_up = reading.caught_up;
  }
  return tally;
}

Result<std::uint64_t> Job::resend_parked() {
  WEIR_TRY(check_has_place());
  return hurried(intake_.resend_parked());
}

Result<std::uint64_t> Job::discard_parked() {
  return intake_.drop(std::array{Lane::kParked}, "they were parked and then discarded");
}

Result<std::uint64_t> Job::resend_window(const TimeRange& times) {
  WEIR_TRY(check_has_place());
  return hurried(intake_.resend_window(times));
}

}  // namespace weir::push
