#include "store/commit_group.h"

#include "base/text.h"

namespace weir::store {
namespace {

bool needs_key_check(Operation operation) {
  return operation != Operation::kUpdate && operation != Operation::kRemoveWindow;
}

bool refers_to(const Type& type, std::string_view id) {
  return std::ranges::any_of(parts_of(type), [&](const TypePtr& part) {
    return is_composite(part->code) && (same_name(part->id, id) || refers_to(*part, id));
  });
}

Status stale(std::string_view what) {
  return error(Code::kStale, "{} while the request was under way; send it again", what);
}

}  // namespace

CommitGroup::CommitGroup(const SharedCatalog& catalog, const History& history,
                         std::uint64_t sequence, Time now)
    : catalog_(catalog), history_(history), sequence_(sequence), now_(now) {
  const CatalogView view = catalog_.view();
  first_new_type_ = view->next_type_number();
  first_new_stream_ = view->next_stream_number();
}

Status CommitGroup::run(const Request& request) {
  const std::size_t types = definitions_.types.size();
  const std::size_t streams = definitions_.streams.size();
  const std::size_t new_streams = new_streams_.size();
  const std::size_t batches = batches_.size();
  Status status = request(*this);
  if (status.ok()) return status;

  if (batches_.size() > batches) {
    batches_.resize(batches);
    pending_.clear();
    indexed_batches_ = 0;
  }
  if (definitions_.size() > types + streams) {
    definitions_.types.resize(types);
    definitions_.streams.resize(streams);
    new_streams_.resize(new_streams);
    index_definitions();
  }
  return status;
}

void CommitGroup::index_definitions() {
  types_by_id_.clear();
  streams_by_id_.clear();
  for (const auto& type : definitions_.types) types_by_id_[fold_case(type->definition->id)] = type;
  for (const auto& stream : definitions_.streams) streams_by_id_[fold_case(stream->id())] = stream;
}

TypeHandle CommitGroup::find_type(std::string_view id) const {
  const auto found = types_by_id_.find(fold_case(id));
  return found != types_by_id_.end() ? found->second : catalog_.view()->find_type(id);
}

StreamHandle CommitGroup::find_stream(std::string_view id) const {
  std::string scratch;
  const auto found = streams_by_id_.find(fold_case(id, scratch));
  return found != streams_by_id_.end() ? found->second : catalog_.view()->find_stream(id);
}

StreamHandle CommitGroup::stream_at(StreamNumber number) const {
  if (index_of(number) < first_new_stream_) return catalog_.view()->stream(number);
  return new_streams_.at(index_of(number) - first_new_stream_);
}

Result<TypeHandle> CommitGroup::ensure_type(const TypePtr& type) {
  // A part without an id is not a type of its own, but may hold some.
  if (type->id.empty() || !find_type(type->id)) {
    for (const TypePtr& part : parts_of(*type)) {
      if (is_composite(part->code)) WEIR_TRY(ensure_type(part));
    }
  }
  if (type->id.empty()) return TypeHandle();

  if (TypeHandle existing = find_type(type->id)) {
    if (same_definition(*existing->definition, *type)) return existing;
    return error(Code::kConflict, "type {} exists with another definition, and types cannot change",
                 quote(type->id))
        .with_parameter("TypeId", type->id);
  }
  auto dated = std::make_shared<Type>(*type);
  dated->created = now_;
  const auto number = static_cast<std::uint32_t>(first_new_type_ + definitions_.types.size());
  const auto created = std::make_shared<const StoredType>(number, std::move(dated));
  definitions_.types.push_back(created);
  types_by_id_[fold_case(type->id)] = created;
  return created;
}

Result<StreamHandle> CommitGroup::put_stream(Stream stream) {
  TypeHandle type = find_type(stream.type_id);
  if (!type) return no_such_type(stream.type_id);
  WEIR_TRY(check_stream(stream, *type->definition));
  stream.type_id = type->definition->id;

  const StreamHandle existing = find_stream(stream.id);
  if (!existing) return add_stream(std::move(type), std::move(stream));
  if (existing->type->number != type->number) {
    return error(Code::kConflict, "stream {} has type {}, which cannot change", quote(stream.id),
                 quote(existing->definition.type_id))
        .with_parameter("StreamId", stream.id);
  }
  stream.id = existing->id();
  stream.created = existing->definition.created;
  stream.modified = existing->definition.modified;
  if (stream == existing->definition) return existing;
  stream.modified = now_;
  return record_stream({existing->number, 0, std::move(type), std::move(stream)});
}

StreamHandle CommitGroup::add_stream(TypeHandle type, Stream definition) {
  definition.created = definition.modified = now_;
  const auto number = static_cast<StreamNumber>(first_new_stream_ + new_streams_.size());
  return new_streams_.emplace_back(
      record_stream({number, 0, std::move(type), std::move(definition)}));
}

StreamHandle CommitGroup::record_stream(StoredStream stream) {
  auto handle = std::make_shared<const StoredStream>(std::move(stream));
  definitions_.streams.push_back(handle);
  streams_by_id_[fold_case(handle->id())] = handle;
  bytes_ += sizeof(StoredStream);
  return handle;
}

Status CommitGroup::write(WriteRequest request) {
  WEIR_TRY(check_batch_size(request.batch.bytes()));
  WEIR_TRY(create_new_streams(request));
  if (request.batch.changes.empty()) return {};
  const bool has_key_checks = WEIR_TRY(check_streams(request.batch));
  bytes_ += batches_.emplace_back(std::move(request.batch)).bytes();
  return has_key_checks ? check_keys_of_last_batch() : Status();
}

Status CommitGroup::create_new_streams(WriteRequest& request) {
  if (request.new_streams.empty()) return {};
  std::vector<StreamNumber> numbers;
  boost::unordered_flat_map<const Type*, TypeHandle> types;
  for (WriteRequest::NewStream& wanted : request.new_streams) {
    TypeHandle& type = types[wanted.type.get()];
    if (!type) type = WEIR_TRY(ensure_type(wanted.type));
    StreamHandle stream = find_stream(wanted.id);
    if (!stream) {
      Stream definition{.id = std::move(wanted.id), .type_id = type->definition->id};
      WEIR_TRY(check_stream(definition, *type->definition));
      stream = add_stream(type, std::move(definition));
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
  const CatalogView catalog = catalog_.view();
  bool has_key_checks = false;
  std::vector<const Shape*> checked_shapes(batch.blocks.size());
  for (const Change& change : batch.changes) {
    const std::uint32_t number = index_of(change.stream);
    const StreamHandle& stream = number < first_new_stream_
                                     ? catalog->stream(change.stream)
                                     : new_streams_.at(number - first_new_stream_);
    if (!stream || stream->deleted_at != 0) return stale("a stream was deleted");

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

Status CommitGroup::check_keys_of_last_batch() {
  for (; indexed_batches_ < batches_.size(); ++indexed_batches_) {
    const Batch& batch = batches_[indexed_batches_];
    const bool is_last = indexed_batches_ + 1 == batches_.size();
    for (const Change& change : batch.changes) {
      auto& earlier = pending_[index_of(change.stream)];
      const Rows& rows = batch.rows_of(change);
      if (is_last && needs_key_check(change.operation)) {
        WEIR_TRY(check_keys(*stream_at(change.stream), rows, change,
                            {earlier.data(), earlier.size()}, history_));
      }
      earlier.push_back({&rows, change});
    }
  }
  return {};
}

Status CommitGroup::delete_type(std::string_view id) {
  const CatalogView catalog = catalog_.view();
  const TypeHandle type = WEIR_TRY(catalog->get_type(id));
  const auto in_use = [&](std::string_view kind, std::string_view user) {
    return error(Code::kConflict, "type {} is in use by {} {}", quote(id), kind, quote(user));
  };
  for (const StreamHandle& stream : catalog->search_streams({})) {
    if (stream->type->number == type->number) return in_use("stream", stream->id());
  }
  for (const TypePtr& other : catalog->search_types({})) {
    if (refers_to(*other, id)) return in_use("type", other->id);
  }
  definitions_.types.push_back(std::make_shared<StoredType>(type->number, type->definition, true));
  return {};
}

Status CommitGroup::delete_stream(std::string_view id) {
  const StreamHandle stream = find_stream(id);
  if (!stream) return no_such_stream(id);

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
  record_stream({stream->number, sequence_, stream->type, stream->definition});
  return {};
}

Batch CommitGroup::take_changes() {
  Batch all = batches_.empty() ? Batch() : std::move(batches_.front());
  for (std::size_t i = 1; i < batches_.size(); ++i) all.append(batches_[i]);
  return all;
}

}  // namespace weir::store
