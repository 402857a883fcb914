#include "store/commit_group.h"

#include "base/limits.h"
#include "base/text.h"

namespace weir::store {
namespace {

bool needs_key_check(Operation operation) {
  return operation != Operation::kUpdate && operation != Operation::kRemoveWindow;
}

Status stale(std::string_view what) {
  return error(Code::kStale, "{} while the request was under way; send it again", what);
}

}  // namespace

CommitGroup::CommitGroup(const SharedCatalog& catalog, const History& history,
                         std::string_view tenant, std::uint64_t sequence, Time now)
    : catalog_(catalog), history_(history), definer_(catalog, tenant, sequence, now) {}

Status CommitGroup::run(const Principal& principal, const Request& request) {
  const Definer::Savepoint savepoint = definer_.begin_request(principal);
  const std::size_t batches = batches_.size();
  Status status = request(*this);
  if (status.ok()) return status;
  if (batches_.size() > batches) {
    batches_.resize(batches);
    pending_.clear();
    indexed_batches_ = 0;
  }
  definer_.roll_back(savepoint);
  return status;
}

StreamHandle CommitGroup::stream_at(StreamNumber number) const {
  if (index_of(number) < definer_.first_new_stream_) return catalog_.view()->stream(number);
  return definer_.new_streams_.at(index_of(number) - definer_.first_new_stream_);
}

Status CommitGroup::write(WriteRequest request) {
  WEIR_TRY(check_batch_size(request.batch.bytes()));
  WEIR_TRY(create_new_streams(request));
  if (request.batch.changes.empty()) return {};
  const bool has_key_checks = WEIR_TRY(check_streams(request.batch));
  batch_bytes_ += batches_.emplace_back(std::move(request.batch)).bytes();
  return has_key_checks && !request.removes_if_present
             ? check_keys_of_last_batch(request.origin != Origin())
             : Status();
}

Status CommitGroup::create_new_streams(WriteRequest& request) {
  if (request.new_streams.empty()) return {};
  std::vector<StreamNumber> numbers;
  boost::unordered_flat_map<const Type*, TypeHandle> types;
  for (WriteRequest::NewStream& wanted : request.new_streams) {
    TypeHandle& type = types[wanted.type.get()];
    if (!type) type = WEIR_TRY(definer_.ensure_type(wanted.type));
    StreamHandle stream = definer_.find_stream(wanted.id);
    if (!stream) {
      stream = WEIR_TRY(definer_.add_stream(type, {.id = std::move(wanted.id)}));
    } else if (stream->id() != wanted.id || stream->type->number != type->number) {
      return stale(fmt::format("stream {} was created", quote(stream->id())));
    }
    numbers.push_back(stream->number);
  }
  for (Change& change : request.batch.changes) {
    if (index_of(change.stream) >= WriteRequest::kFirstNewStream) {
      change.stream = numbers.at(index_of(change.stream) - WriteRequest::kFirstNewStream);
    }
  }
  return {};
}

// Also says whether any change needs its keys checked.
Result<bool> CommitGroup::check_streams(const Batch& batch) const {
  const CatalogLock catalog = catalog_.view();
  bool has_key_checks = false;
  std::vector<const Shape*> checked_shapes(batch.blocks.size());
  for (const Change& change : batch.changes) {
    const std::uint32_t number = index_of(change.stream);
    const bool is_new = number >= definer_.first_new_stream_;
    const StreamHandle& stream = is_new
                                     ? definer_.new_streams_.at(number - definer_.first_new_stream_)
                                     : catalog->stream(change.stream);
    if (!stream || stream->deleted_at != 0) return stale("a stream was deleted");
    if (!definer_.permits().allow(Permission::kWrite, stream->access)) {
      return definer_.permits().refusal(Permission::kWrite, StoredStream::kKind, stream->id());
    }
    const Rows& rows = batch.rows_of(change);
    const Shape& shape =
        is_removal(change.operation) ? stream->layout().key_shape() : stream->layout().shape();
    if (std::exchange(checked_shapes[change.block], &shape) != &shape) {
      WEIR_CHECK(rows.has_shape(shape));
    }
    if (change.operation == Operation::kRemoveWindow) {
      WEIR_CHECK(change.count == 2);
      if (rows.key(change.first) > rows.key(change.first + 1)) {
        return invalid("the window's start is after its end");
      }
    }
    has_key_checks |= needs_key_check(change.operation);
  }
  return has_key_checks;
}

Status CommitGroup::check_keys_of_last_batch(bool is_forwarded) {
  for (; indexed_batches_ < batches_.size(); ++indexed_batches_) {
    Batch& batch = batches_[indexed_batches_];
    const bool is_last = indexed_batches_ + 1 == batches_.size();
    for (Change& change : batch.changes) {
      auto& earlier = pending_[index_of(change.stream)];
      const Rows& rows = batch.rows_of(change);
      if (is_last && needs_key_check(change.operation)) {
        Status fits = check_keys(*stream_at(change.stream), rows, change,
                                 {earlier.data(), earlier.size()}, history_);
        const bool is_misfit = fits.code() == Code::kConflict || fits.code() == Code::kNotFound;
        if (!fits.ok() && !(is_forwarded && is_misfit)) return fits;
        if (is_misfit && !is_removal(change.operation)) change.operation = Operation::kUpdate;
      }
      earlier.push_back({&rows, change});
    }
  }
  return {};
}

Status CommitGroup::patch(const StoredStream& stream, const Rows& patches,
                          std::span<const int> columns) {
  const StreamHandle current = stream_at(stream.number);
  if (!current || current->is_deleted()) return stale("a stream was deleted");
  WEIR_TRY(checked(current, stream.id(), definer_.permits(), Permission::kWrite));
  if (patches.empty()) return {};
  const Change all{stream.number, 0, static_cast<std::uint32_t>(patches.size()), 0,
                   Operation::kReplace};
  WEIR_TRY(check_keys(stream, patches, all, {}, history_));

  WriteRequest request;
  Rows& whole = request.batch.blocks.emplace_back(stream.layout().shape());
  Slice stored;
  for (std::size_t row = 0; row < patches.size(); ++row) {
    const KeyView key = patches.key(row);
    if (stored.empty() || key < stored.rows->key(stored.begin) ||
        key > stored.rows->key(stored.end - 1)) {
      history_.open(stream, {Key(key)});
      stored = WEIR_TRY(history_.next());
      if (stored.empty() || stored.rows->key(stored.begin) != key)
        return stale("an event was lost");
    }
    const std::size_t at = stored.rows->lower_bound(key);
    whole.append(*stored.rows, at, at + 1);
    WEIR_TRY(check_batch_size(whole.bytes()));
  }
  for (const int column : columns) whole.columns.at(column) = patches.columns.at(column);
  request.batch.changes = {all};
  return write(std::move(request));
}

Status CommitGroup::retype_stream(const StreamHandle& stream, Stream definition,
                                  const Convert& convert) {
  if (definer_.find_stream(stream->id()) != stream) return stale("the stream changed");
  const Permits& permits = definer_.permits();
  WEIR_TRY(checked(stream, stream->id(), permits, Permission::kWrite));
  StoredStream retyped = *stream;
  retyped.type = WEIR_TRY(checked(definer_.find_type(definition.type_id), definition.type_id,
                                  permits, Permission::kRead));
  WEIR_TRY(check_stream(definition, *retyped.type->definition));
  retyped.definition.type_id = retyped.type->id();
  retyped.definition.indexes = std::move(definition.indexes);
  retyped.definition.overrides = std::move(definition.overrides);
  retyped.definition.modified = definer_.now_;

  WriteRequest request;
  Rows& rows = request.batch.blocks.emplace_back(retyped.layout().shape());
  history_.open(*stream);
  for (Slice slice; !(slice = WEIR_TRY(history_.next())).empty();) {
    WEIR_TRY(convert(*slice.rows, slice.begin, slice.end, rows));
    if (rows.bytes() <= limits::kBatchBytes) continue;
    return error(Code::kTooLarge,
                 "stream {} holds more than {} MiB, which is too much to convert at once; read it "
                 "through the view instead",
                 quote(stream->id()), limits::kBatchBytes / limits::kMiB);
  }
  WEIR_TRY(remove_stream(stream));
  // As an Insert, so that two events whose keys become one are refused rather than merged.
  request.batch.add(definer_.add_stream(std::move(retyped))->number, Operation::kInsert, 0,
                    rows.size());
  return write(std::move(request));
}

Status CommitGroup::delete_stream(std::string_view id) {
  return remove_stream(
      WEIR_TRY(checked(definer_.find_stream(id), id, definer_.permits(), Permission::kDelete)));
}

Status CommitGroup::remove_stream(const StreamHandle& stream) {
  // Consumers learn of the deletion as a window over every event.
  const KeyCodec& codec = stream->layout().key();
  KeyRange window{Key({ticks_of(kMinTime)}), Key({ticks_of(kMaxTime)})};
  if (!codec.is_time()) {
    WEIR_TRY(codec.encode({}, window.first));
    window.last = window.first;
    if (const Slice first = WEIR_TRY(history_.first(*stream)); !first.empty()) {
      window.first = Key(first.rows->key(first.begin));
      window.last = Key(WEIR_TRY(history_.last(*stream)).rows->key(0));
    }
  }
  batches_.emplace_back().add_window_removal(stream->number, stream->layout().key_shape(), window);
  StoredStream deleted = *stream;
  deleted.deleted_at = definer_.sequence_;
  definer_.record(std::move(deleted));
  return {};
}

Batch CommitGroup::take_changes() {
  Batch all = batches_.empty() ? Batch() : std::move(batches_.front());
  for (std::size_t i = 1; i < batches_.size(); ++i) all.append(batches_[i]);
  return all;
}

}  // namespace weir::store
