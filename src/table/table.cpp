#include "table/table.h"

#include "base/logging.h"
#include "base/text.h"
#include "table/table_stream.h"

namespace weir::table {

Table::Table(TablePlan plan, store::Namespace& space, store::SystemLog& system, const Clock& clock)
    : plan_(std::move(plan)),
      row_type_(plan_),
      space_(space),
      clock_(clock),
      selection_({{plan_.name}}),
      rejections_(system, space.name().key() + "/" + fold_case(plan_.name)),
      last_look_(std::chrono::steady_clock::now()),
      merger_(plan_, row_type_, &space),
      rows_(row_type_.layout.shape(), plan_.time_id.has_value()),
      figures_{plan_.name} {}

Status Table::authorize(const Principal& principal, Permission need) const {
  const store::CatalogView catalog = WEIR_TRY(space_.catalog(principal));
  const store::StreamHandle& stream = catalog.unchecked().find_stream(plan_.name);
  return catalog.permits().require(
      need,
      stream ? stream->access : catalog.unchecked().default_access(store::Collection::kStreams),
      "table", plan_.name);
}

Status Table::reload() {
  stream_.reset();
  rows_.clear();
  const std::uint64_t dropped_before = figures_.dropped;
  const auto stream = WEIR_TRY(ensure_table_stream(space_, plan_, row_type_, figures_.dropped));
  if (figures_.dropped > dropped_before) {
    warn("table {}: {} row(s) or value(s) did not fit its new columns and key", quote(plan_.name),
         figures_.dropped - dropped_before);
  }
  // Changes that the history holds already do no harm when they are applied again.
  mark_ = WEIR_TRY(feed::mark_now(space_, Principal::hub()));
  WEIR_TRY(load_rows(space_, *stream, rows_));
  stream_ = stream;
  return {};
}

// Under the state's lock.
Status Table::catch_up() {
  if (is_retired_) return error(Code::kStale, "table {} has been changed", quote(plan_.name));
  bool is_current = false;
  if (stream_) {
    bool is_same_stream = true;
    const auto outcome = feed::read_changes(
        space_, Principal::hub(), selection_, mark_, [&](const feed::Update& update) {
          is_same_stream &= update.stream.number == stream_->number && !update.stream.is_deleted();
          if (is_same_stream) rows_.apply(update.operation, update.rows, update.begin, update.end);
          return update.end - update.begin;
        });
    is_current = outcome.ok() && outcome->caught_up && is_same_stream;
    if (is_current) mark_ = outcome->mark;
  }
  fault_ = is_current ? Status() : reload();
  figures_.rows = rows_.size();
  return fault_;
}

Status Table::load() {
  const std::lock_guard lock(state_mutex_);
  return catch_up();
}

void Table::unload() {
  const std::lock_guard lock(state_mutex_);
  stream_.reset();
  rows_.clear();
}

void Table::retire() {
  const std::lock_guard writing(write_mutex_);
  const std::lock_guard lock(state_mutex_);
  is_retired_ = true;
  stream_.reset();
  rows_.clear();
}

Result<RowChanges> Table::read(const Principal& principal, std::uint64_t version) {
  WEIR_TRY(authorize(principal, Permission::kRead));
  note_look();
  const std::lock_guard lock(state_mutex_);
  WEIR_TRY(catch_up());
  return rows_.changes_since(version);
}

TableStatus Table::status(const Condition& subscription) {
  const std::lock_guard lock(state_mutex_);
  if (stream_) static_cast<void>(catch_up());
  TableStatus status = figures_;
  status.rejected = rejections_.count();
  status.condition =
      fault_.ok() ? subscription : Condition{State::kDown, std::string(fault_.message())};
  return status;
}

Time Table::next_arrival() {
  const std::lock_guard lock(queue_mutex_);
  return last_arrival_ = std::max(clock_.now(), last_arrival_ + Ticks(1));
}

Status Table::remove(const std::vector<Key>& keys, StreamNumber stream) {
  if (keys.empty()) return {};
  store::WriteRequest request{.removes_if_present = true};
  Rows& rows = request.batch.blocks.emplace_back(row_type_.layout.key_shape());
  for (const Key& key : keys) {
    rows.add_row();
    rows.set_last_key(key);
  }
  request.batch.add(stream, Operation::kRemove, 0, keys.size());
  return space_.write(Principal::hub(), std::move(request));
}

// Spares reading the write back from the log, if nothing else has been written since the mark.
void Table::apply_if_alone(std::uint64_t rows_before) {
  std::uint64_t rows_after = rows_before;
  for (const Rows& rows : written_.blocks) rows_after += rows.size();
  const Result<feed::Mark> now = feed::mark_now(space_, Principal::hub());
  if (!now.ok() || now->commit.sequence != mark_.commit.sequence + 1 || rows_after == rows_before ||
      space_.rows_committed() != rows_after) {
    return;
  }
  for (const Change& change : written_.changes) {
    if (change.stream == stream_->number)
      rows_.apply(change.operation, written_.rows_of(change), change.first, change.end());
  }
  mark_ = *now;
}

Status Table::try_commit(std::span<const Records* const> batches) {
  std::unique_lock lock(state_mutex_);
  WEIR_TRY(catch_up());
  const StreamNumber stream = stream_->number;
  Merger::Outcome outcome = WEIR_TRY(merger_.merge(batches, rows_, stream, clock_.now()));
  const feed::Mark before = mark_;
  lock.unlock();
  written_ = outcome.request.batch;
  const std::uint64_t rows_before = space_.rows_committed();
  WEIR_TRY(space_.write(Principal::hub(), std::move(outcome.request)));

  // The rows are safe now, so nothing below fails the write. The next one evicts what is left.
  lock.lock();
  if (stream_ && mark_ == before) apply_if_alone(rows_before);
  if (written_.bytes() > 4 * limits::kMiB) written_ = {};
  figures_.late += outcome.late;
  figures_.adjusted_times += outcome.adjusted_times;
  if (!catch_up().ok() || !plan_.evicts || rows_.size() <= plan_.max_rows) return {};
  const std::vector<Key> oldest = rows_.oldest(rows_.size() - plan_.max_rows);
  lock.unlock();
  const Status removed = remove(oldest, stream);
  lock.lock();
  if (removed.ok()) figures_.evicted += oldest.size();
  return {};
}

Status Table::commit(std::span<const Records* const> batches) {
  // A stream may have been created or deleted meanwhile.
  constexpr int kAttempts = 4;
  Status status(Code::kStale, "");
  for (int attempt = 0; attempt < kAttempts && status.code() == Code::kStale; ++attempt) {
    status = try_commit(batches);
    merger_.end_request(status.ok());
  }
  return status;
}

Status Table::apply(const Records& records, std::size_t messages) {
  Waiting own{&records};
  std::unique_lock queue(queue_mutex_);
  waiting_.push_back(&own);
  queue.unlock();

  // Whoever gets here first writes for all who wait, so that they share a sync.
  const std::lock_guard writing(write_mutex_);
  if (!own.outcome) {
    queue.lock();
    const std::vector<Waiting*> group = std::exchange(waiting_, {});
    queue.unlock();
    std::vector<const Records*> batches(group.size());
    std::ranges::transform(group, batches.begin(), &Waiting::records);
    const Status together = commit(batches);
    const bool may_fit_alone = group.size() > 1 && (together.code() == Code::kConflict ||
                                                    together.code() == Code::kTooLarge);
    for (Waiting* each : group)
      each->outcome = may_fit_alone ? commit({&each->records, 1}) : together;
  }
  const std::lock_guard lock(state_mutex_);
  if (own.outcome->ok()) figures_.messages += messages;
  return *own.outcome;
}

Status Table::post(const Principal& principal, const Message& message) {
  WEIR_TRY(authorize(principal, Permission::kWrite));
  std::unique_ptr<Workspace> workspace;
  std::unique_lock queue(queue_mutex_);
  if (!spare_workspaces_.empty()) {
    workspace = std::move(spare_workspaces_.back());
    spare_workspaces_.pop_back();
  }
  queue.unlock();
  if (!workspace) {
    workspace = std::make_unique<Workspace>(
        Workspace{MessageReader(plan_), Records(plan_.columns, plan_.decimal_mark)});
  }

  workspace->records.truncate(0);
  const Time arrival = next_arrival();
  Status status = workspace->reader.read(message, arrival, workspace->records);
  if (status.ok()) {
    status = apply(workspace->records, 1);
  } else {
    // The sender is told, so the message is not lost if this fails.
    const Rejection rejection = Rejection::of(message, status, arrival);
    static_cast<void>(rejections_.add({&rejection, 1}));
  }

  constexpr std::size_t kSpares = 8;
  queue.lock();
  if (spare_workspaces_.size() < kSpares && message.body.size() < 2 * limits::kMiB)
    spare_workspaces_.push_back(std::move(workspace));
  return status;
}

Status Table::keep_only(const std::set<std::string>& ids) {
  const std::lock_guard writing(write_mutex_);
  std::unique_lock lock(state_mutex_);
  WEIR_TRY(catch_up());
  const RowChanges all = rows_.changes_since(0);
  const StreamNumber stream = stream_->number;
  lock.unlock();
  std::vector<Key> gone;
  for (const RowRef& row : all.rows) {
    if (!ids.contains(row_type_.layout.key().decode(row.key(), 0).text))
      gone.emplace_back(row.key());
  }
  return remove(gone, stream);
}

}  // namespace weir::table
