#include "push/selector.h"

#include "base/limits.h"

namespace weir::push {
namespace {

constexpr std::size_t kParcelBytes = 8 * limits::kMiB;

std::vector<feed::Resource> listed_resources(const Membership& members) {
  std::vector<feed::Resource> resources;
  resources.reserve(members.listed.size());
  for (const std::string& id : members.listed) resources.push_back({id});
  return resources;
}

}  // namespace

Selector::Selector(const JobPlan& plan, const store::Namespace& space)
    : plan_(plan),
      space_(space),
      selection_(listed_resources(plan.members),
                 [&plan](const Stream& stream) { return plan.members.matches(stream); }) {}

template <typename Visit>
Result<feed::ReadOutcome> Selector::each_record(const feed::Mark& from, Visit visit) const {
  Stamp stamp;
  return feed::read_changes(
      space_, Principal::hub(), selection_, from, [&](const feed::Update& update) {
        const store::Commit& commit = update.commit;
        if (stamp.position != commit.position) {
          stamp = {.position = commit.position, .time = commit.time, .route = commit.origin.route};
        }
        const bool deletes = update.stream.deleted_at == commit.position.sequence;
        std::uint32_t done = 0;
        while (done < update.end - update.begin &&
               visit(RecordView{update.handle, stamp, update.rows, update.begin + done,
                                update.ordinal + done, update.operation, deletes})) {
          done += rows_per_record(update.operation);
        }
        return done;
      });
}

Result<Selector::Reading> Selector::read(const feed::Mark& taken, std::size_t records,
                                         const Filter& filter, Time until) {
  const std::lock_guard lock(search_mutex_);
  Reading reading{{.start = taken}};
  Load& load = reading.load;
  const feed::ReadOutcome outcome = WEIR_TRY(
      each_record(taken == searched_from_ ? searched_to_ : taken, [&](const RecordView& record) {
        if (load.parcel.size() + load.omitted_before.size() >= records ||
            load.parcel.bytes >= kParcelBytes || record.stamp.time > until) {
          return false;
        }
        if (!plan_.carries(record)) {
          load.omitted_before.push_back(static_cast<std::uint32_t>(load.parcel.size()));
        } else if (!filter || filter(record)) {
          load.parcel.add(record);
        }
        return true;
      }));
  load.end = outcome.mark;
  reading.caught_up = outcome.caught_up;
  if (!load.parcel.empty() || !load.omitted_before.empty()) return reading;

  searched_from_ = taken;
  searched_to_ = outcome.mark;
  reading.lost_commits = outcome.lost_commits;
  if (outcome.lost_commits > 0) load.end = outcome.past_loss;
  return reading;
}

void Selector::rewind() {
  const std::lock_guard lock(search_mutex_);
  searched_to_ = searched_from_;
}

Result<Selector::Unread> Selector::count(const Progress& progress) {
  const std::lock_guard lock(count_mutex_);
  if (counted_to_ <= progress.taken) {
    counted_to_ = progress.taken;
    counted_ = progress.taken_records;
  }
  for (bool caught_up = false; !caught_up;) {
    std::uint64_t found = 0;
    const feed::ReadOutcome outcome =
        WEIR_TRY(each_record(counted_to_, [&](const RecordView& record) {
          found += plan_.carries(record) ? 1 : 0;
          return true;
        }));
    counted_ += found;
    counted_to_ = outcome.lost_commits > 0 ? outcome.past_loss : outcome.mark;
    caught_up = outcome.caught_up;
  }
  Unread unread{counted_ - std::min(counted_, progress.taken_records)};
  if (unread.records == 0) return unread;
  WEIR_TRY(each_record(progress.taken, [&](const RecordView& record) {
    unread.since = record.stamp.time;
    return false;
  }));
  return unread;
}

Result<std::vector<store::StreamHandle>> Selector::streams(std::uint64_t& version) const {
  const store::CatalogView view = WEIR_TRY(space_.catalog(Principal::hub()));
  const store::Catalog* catalog = &view.unchecked();
  if (version == catalog->version()) return std::vector<store::StreamHandle>();
  std::vector<store::StreamHandle> streams = catalog->changed_since(version).streams;
  version = catalog->version();
  const auto selected = selection_.resolve(*catalog);
  std::erase_if(streams, [&](const store::StreamHandle& stream) {
    return stream->deleted_at != 0 || !selected->follows(stream->number);
  });
  return streams;
}

Result<std::vector<store::StreamHandle>> Selector::update(Roster& roster) const {
  const store::CatalogView view = WEIR_TRY(space_.catalog(Principal::hub()));
  const store::Catalog& catalog = view.unchecked();
  const Roster before = std::exchange(
      roster, {catalog.version(), catalog.next_stream_number(), selection_.resolve(catalog)});
  std::vector<store::StreamHandle> joined;
  if (!before.members || before.members == roster.members) return joined;
  joined = catalog.changed_since(before.catalog_version).streams;
  std::erase_if(joined, [&](const store::StreamHandle& stream) {
    return index_of(stream->number) >= before.next_stream || stream->is_deleted() ||
           before.members->follows(stream->number) || !roster.members->follows(stream->number);
  });
  return joined;
}

Status Selector::last_values(const Stamp& stamp, std::size_t records, const Sink& sink) const {
  std::uint64_t version = 0;
  return last_values(WEIR_TRY(streams(version)), stamp, records, sink);
}

Status Selector::last_values(std::span<const store::StreamHandle> streams, const Stamp& stamp,
                             std::size_t records, const Sink& sink) const {
  return read_history(streams, std::nullopt, stamp, records, sink);
}

Status Selector::window(const TimeRange& times, const Stamp& stamp, std::size_t records,
                        const Sink& sink) const {
  std::uint64_t version = 0;
  return read_history(WEIR_TRY(streams(version)), times, stamp, records, sink);
}

Status Selector::read_history(std::span<const store::StreamHandle> streams,
                              const std::optional<TimeRange>& times, const Stamp& stamp,
                              std::size_t records, const Sink& sink) const {
  Parcel parcel;
  std::uint32_t ordinal = 0;
  const auto take = [&](const store::StreamHandle& stream, const store::Slice& slice) -> Status {
    for (auto row = static_cast<std::uint32_t>(slice.begin); row < slice.end; ++row) {
      const RecordView record{stream, stamp, *slice.rows, row, ordinal, Operation::kUpdate};
      if (!plan_.carries(record)) continue;
      if (++ordinal == UINT32_MAX) return {Code::kTooLarge, "that is over four billion records"};
      parcel.add(record);
      if (parcel.size() >= records || parcel.bytes >= kParcelBytes)
        WEIR_TRY(sink(std::exchange(parcel, {})));
    }
    return {};
  };
  store::HistoryReader history = WEIR_TRY(space_.history(Principal::hub()));
  for (const store::StreamHandle& stream : streams) {
    if (!times) {
      WEIR_TRY(take(stream, WEIR_TRY(history.last(*stream))));
    } else if (stream->layout().key().is_time()) {
      history.open(*stream, {Key({ticks_of(times->first)}), Key({ticks_of(times->last)})});
      for (store::Slice slice; !(slice = WEIR_TRY(history.next())).empty();)
        WEIR_TRY(take(stream, slice));
    }
  }
  return parcel.empty() ? Status() : sink(std::move(parcel));
}

Result<Parcel> Selector::refreshed(const Parcel& parcel) const {
  Parcel fresh;
  store::HistoryReader history = WEIR_TRY(space_.history(Principal::hub()));
  for (std::size_t i = 0; i < parcel.size(); ++i) {
    const RecordView old = parcel[i];
    Rows keys(old.stream->layout().key_shape());
    keys.append(old.rows, old.row, old.row + rows_per_record(old.operation));
    const bool is_window = old.operation == Operation::kRemoveWindow;
    const RecordView removal{old.stream,  old.stamp,
                             keys,        0,
                             old.ordinal, is_window ? old.operation : Operation::kRemove};
    if (is_window) fresh.add(removal);

    const std::size_t before = fresh.size();
    const store::StreamHandle stream =
        WEIR_TRY(space_.catalog(Principal::hub()))->find_stream(old.stream->id());
    if (stream && stream->type == old.stream->type) {
      history.open(*stream, {Key(old.key()), Key(old.last_key())});
      for (store::Slice slice; !(slice = WEIR_TRY(history.next())).empty();) {
        for (auto row = static_cast<std::uint32_t>(slice.begin); row < slice.end; ++row) {
          fresh.add({stream, old.stamp, *slice.rows, row, old.ordinal, Operation::kUpdate});
        }
      }
    }
    if (!is_window && fresh.size() == before) fresh.add(removal);
  }
  return fresh;
}

}  // namespace weir::push
