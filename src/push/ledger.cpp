#include "push/ledger.h"

#include "base/logging.h"
#include "base/text.h"
#include "push/typed_payload.h"

namespace weir::push {

Ledger::Ledger(store::SystemLog& system, store::Namespace& space, std::string_view job_name,
               std::shared_ptr<const feed::Selection> selection)
    : system_(system),
      space_(space),
      name_(job_name),
      key_(fmt::format("job/{}/{}", space.name().key(), fold_case(job_name))),
      selection_(std::move(selection)) {}

Status Ledger::open(bool may_begin) {
  const store::CommitReader log = WEIR_TRY(space_.commits(Principal::hub()));
  const auto saved = system_.get(key_);
  if (!saved && !may_begin) return {};
  hold_ = space_.hold_log(log.start().sequence);
  if (!saved) return save({{log.end()}}, 0);

  ByteReader reader(*saved);
  progress_ = {feed::read_mark(reader),
               {reader.varint(), 0, reader.varint(), std::string(reader.text())}};
  feed::Mark& mark = progress_.confirmed;
  const auto surviving = log.surviving(mark.commit);
  const std::uint64_t needed_after = mark.last_whole_commit();
  if (!surviving || (surviving == mark.commit && needed_after < log.start().sequence)) {
    const std::uint64_t commits = std::max(log.start().sequence, needed_after + 1) - needed_after;
    return write_off({log.start()}, commits, "left the log while the job was not configured");
  }
  // What the job sent last is gone from the log, so all that follows the break is new to it.
  if (*surviving != mark.commit) mark = {*surviving};
  counted_ = mark;
  hold_->advance(std::min(needed_after, mark.commit.sequence));
  return {};
}

Status Ledger::confirm(const feed::Mark& mark, std::uint64_t records) {
  std::unique_lock lock(mutex_);
  Progress progress{mark, progress_.tally};
  lock.unlock();
  progress.tally.delivered += records;
  return save(std::move(progress), records);
}

Status Ledger::write_off(const feed::Mark& mark, std::uint64_t commits, std::string_view cause) {
  std::unique_lock lock(mutex_);
  Progress progress{mark, progress_.tally};
  lock.unlock();
  progress.tally.lost += commits;
  progress.tally.loss = fmt::format("{} commit(s) up to number {} were never sent, as they {}",
                                    commits, mark.commit.sequence, cause);
  warn("job {}: {}", quote(name_), progress.tally.loss);
  return save(std::move(progress), 0);
}

Status Ledger::save(Progress progress, std::uint64_t records) {
  const feed::Mark mark = progress.confirmed;
  Buffer stored;
  feed::put_mark(stored, mark);
  put_varint(stored, progress.tally.delivered);
  put_varint(stored, progress.tally.lost);
  put_text(stored, progress.tally.loss);
  Status saved = system_.commit({{key_, stored.str()}});

  // The peer has these records whether or not that could be written down, so they are not sent
  // again now. Only the hold waits for the disk, since a restart goes on from there.
  const std::lock_guard lock(mutex_);
  const std::uint64_t waiting = progress_.tally.waiting;
  progress.tally.waiting = mark < counted_ ? waiting - std::min(waiting, records) : 0;
  counted_ = std::max(counted_, mark);
  progress_ = std::move(progress);
  if (saved.ok()) hold_->advance(mark.last_whole_commit());
  return saved;
}

Result<Tally> Ledger::tally() {
  const std::lock_guard lock(mutex_);
  for (bool caught_up = !hold_; !caught_up;) {
    std::uint64_t records = 0;
    const feed::ReadOutcome outcome = WEIR_TRY(feed::read_changes(
        space_, Principal::hub(), *selection_, counted_, [&](const feed::Update& update) {
          records += (update.end - update.begin) / rows_per_record(update.operation);
          return update.end - update.begin;
        }));
    progress_.tally.waiting += records;
    counted_ = outcome.lost_commits > 0 ? outcome.past_loss : outcome.mark;
    caught_up = outcome.caught_up;
  }
  return progress_.tally;
}

}  // namespace weir::push
