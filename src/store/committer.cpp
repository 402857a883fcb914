#include "store/committer.h"

#include "base/limits.h"

namespace weir::store {
namespace {

// A group takes no more requests past this, since a reader decodes a whole record at a time.
constexpr std::size_t kGroupBytes = 2 * limits::kMiB;

}  // namespace

Status Committer::replay(const LogRecord& record) {
  Commit commit = WEIR_TRY(decode_commit(record));
  const bool follows_damage = record.position.sequence > history_.position().sequence + 1;
  WEIR_TRY(catalog_.edit([&](Catalog& catalog) -> Status {
    if (follows_damage) WEIR_TRY(load_definitions(commit.previous_definitions, catalog));
    WEIR_TRY(load_definitions(commit.definitions, catalog));
    // Even if a stream's definition was lost, no other stream may inherit its events.
    if (!commit.batch.changes.empty()) catalog.reserve_numbers(streams_of(record).highest + 1, 0);
    return {};
  }));
  history_.arrivals().note(commit.origin);
  history_.apply(commit.batch, commit.position);
  previous_definitions_ = std::move(commit.definitions);
  return {};
}

bool Committer::wait_for_commit(std::uint64_t sequence, Ticks patience) {
  std::unique_lock lock(readers_mutex_);
  return committed_.wait_for(lock, patience,
                             [&] { return history_.position().sequence > sequence; });
}

Status Committer::commit(const Principal& principal, const CommitGroup::Request& request,
                         const Manner& manner) {
  Waiter self{principal, request, manner};
  {
    std::unique_lock lock(mutex_);
    queue_.push_back(&self);
    self.turn.wait(lock, [&] { return self.done || queue_.front() == &self; });
    if (self.done) return self.outcome;
  }

  const Position end = log_.end();
  CommitGroup group(catalog_, history_, tenant_, end.sequence + 1, clock_.now());
  const std::vector<Waiter*> members = fill(group);
  const Status stored = append_and_apply(group, end, manner.origin);

  const std::lock_guard lock(mutex_);
  for (Waiter* member : members) {
    // Refusals too, since they may rest on a request that was not stored.
    if (!stored.ok()) member->outcome = stored;
    member->done = true;
    member->turn.notify_one();
    queue_.pop_front();
  }
  if (!queue_.empty()) queue_.front()->turn.notify_one();
  return self.outcome;
}

std::vector<Committer::Waiter*> Committer::fill(CommitGroup& group) {
  std::vector<Waiter*> members;
  while (group.bytes() < kGroupBytes) {
    {
      const std::lock_guard lock(mutex_);
      if (members.size() == queue_.size()) break;
      const Manner& first = queue_.front()->manner;
      const Manner& next = queue_[members.size()]->manner;
      if (!members.empty() && (first.alone || next.alone)) break;
      members.push_back(queue_[members.size()]);
    }
    members.back()->outcome = group.run(members.back()->principal, members.back()->request);
  }
  return members;
}

Status Committer::append_and_apply(CommitGroup& group, const Position& end, const Origin& origin) {
  const Definitions& definitions = group.definitions();
  Buffer encoded;
  encode_definitions(definitions, encoded);
  Commit commit{origin, group.take_changes(), encoded.str(), previous_definitions_};
  if (commit.batch.changes.empty() && commit.definitions.empty()) return {};

  Result<Position> appended = log_.append(end, encode_commit(commit).view());
  // Only the first failure, which is the cause of those after it.
  if (!appended.ok() && health_.get().state == State::kOk) {
    health_.set({State::kDown, std::string(appended.status().message())});
  }
  const Position position =
      WEIR_TRY(std::move(appended).with_context("the write was not acknowledged"));
  health_.set({State::kOk});
  previous_definitions_ = std::move(commit.definitions);
  // The catalog first, so that whoever sees a change can name its stream.
  if (definitions.size() > 0) catalog_.edit([&](Catalog& catalog) { catalog.put(definitions); });
  // Before the position moves, so that a checkpoint at that position has it.
  history_.arrivals().note(origin);
  history_.apply(commit.batch, position);
  for (const Rows& rows : commit.batch.blocks) rows_committed_ += rows.size();
  const std::lock_guard lock(readers_mutex_);
  committed_.notify_all();
  return {};
}

}  // namespace weir::store
