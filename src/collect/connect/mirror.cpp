#include "collect/connect/mirror.h"

#include "base/text.h"
#include "model/tag.h"

namespace weir::collect {
namespace {

using client::RemoteStream;

// Every write becomes an Update and every removal a RemoveWindow, which cannot fail on a key.
void add_mirrored_change(Batch& batch, StreamNumber stream, const client::RemoteChange& change) {
  const Layout& layout = change.stream->layout();
  const Rows& rows = *change.rows;
  if (!is_removal(change.operation)) {
    const std::uint32_t block = batch.block_for(layout.shape());
    batch.blocks[block].append(rows, change.begin, change.end);
    batch.add(stream, Operation::kUpdate, block, change.end - change.begin);
    return;
  }
  const std::size_t step = change.rows_per_item();
  for (std::size_t row = change.begin; row < change.end; row += step) {
    const KeyRange window{Key(rows.key(row)), Key(rows.key(row + step - 1))};
    if (KeyView(window.first) > window.last) continue;
    batch.add_window_removal(stream, layout.key_shape(), window);
  }
}

// A type that was made anew there replaces its namesake here, once nothing uses that.
Status ensure_copied_type(store::Definer& definer, const TypePtr& type) {
  const store::TypeHandle local = definer.find_type(type->id);
  if (local && !same_definition(*local->definition, *type)) {
    WEIR_TRY(definer.delete_type(type->id).with_context(
        "its type differs from the one of that id here; delete the streams that use this one"));
  }
  return definer.ensure_type(type).status();
}

}  // namespace

Stream Mirror::copy_of(const RemoteStream& remote) const {
  Stream copy = remote.definition;
  copy.id.insert(0, prefix_);
  // Another hub's sources and jobs mean nothing here.
  std::erase_if(copy.metadata, [](const auto& entry) {
    return tag::is_reserved_key(entry.first) && entry.first != tag::kUnitKey;
  });
  copy.metadata.emplace_back(kMirrorKey,
                             fmt::format("{}/{}/{}", source_name_, remote.tenant, remote.space));
  return copy;
}

bool Mirror::has_copy(const store::CatalogView& catalog, const RemoteStream& remote) const {
  return copies_.contains(&remote) || catalog.find_stream(prefix_ + remote.id()) != nullptr;
}

Result<bool> Mirror::has_other_type(store::Namespace& space, const RemoteStream& remote) const {
  const Stream copy = copy_of(remote);
  const store::StreamHandle local = WEIR_TRY(space.catalog(Principal::hub())).find_stream(copy.id);
  if (!local) return false;
  if (same_name(tag::metadata_of(local->definition, kMirrorKey), copy.metadata.back().second)) {
    return !same_definition(*local->type->definition, *remote.type->definition);
  }
  return error(Code::kConflict,
               "this hub has a stream {} that is not this source's copy; delete it, or set prefix",
               quote(copy.id));
}

Status Mirror::define(store::Namespace& space, std::span<const RemoteStream* const> streams) {
  if (streams.empty()) return {};
  std::vector<store::StreamHandle> defined;
  WEIR_TRY(space.define(Principal::hub(), [&](store::Definer& definer) -> Status {
    defined.clear();
    for (const RemoteStream* remote : streams) {
      const Stream copy = copy_of(*remote);
      const store::StreamHandle twin = definer.find_stream(copy.id);
      if (twin &&
          !same_name(tag::metadata_of(twin->definition, kMirrorKey), copy.metadata.back().second)) {
        return error(Code::kConflict, "two namespaces have a stream {}; give each its own source",
                     quote(remote->id()));
      }
      const std::string context = "copying stream " + quote(remote->id());
      WEIR_TRY(ensure_copied_type(definer, remote->type->definition).with_context(context));
      defined.push_back(WEIR_TRY(definer.put_stream(copy).with_context(context)));
    }
    return {};
  }));
  for (std::size_t index = 0; index < streams.size(); ++index) {
    copies_[streams[index]] = defined[index]->number;
  }
  return {};
}

// The events under the new type follow, as changes or as history.
Status Mirror::redefine(store::Namespace& space, const RemoteStream& remote) {
  if (WEIR_TRY(has_other_type(space, remote))) {
    WEIR_TRY(space.delete_stream(Principal::hub(), prefix_ + remote.id()));
    erase_if(copies_, [&](const auto& copy) { return same_name(copy.first->id(), remote.id()); });
  }
  return define(space, std::array{&remote});
}

Status Mirror::write_all(store::Namespace& space, std::span<const RemoteStream* const> streams,
                         const client::Changes& changes) {
  constexpr std::size_t kBytesPerWrite = 16 * limits::kMiB;
  std::vector<const RemoteStream*> fresh;
  for (const RemoteStream* remote : streams) {
    if (copies_.contains(remote) || WEIR_TRY(has_other_type(space, *remote))) continue;
    fresh.push_back(remote);
  }
  WEIR_TRY(define(space, fresh));

  store::WriteRequest request;
  const auto write = [&] {
    if (request.batch.changes.empty()) return Status();
    return space.write(Principal::hub(), std::exchange(request, {}));
  };
  for (const client::RemoteChange& change : changes.list) {
    if (!copies_.contains(change.stream)) {
      WEIR_TRY(write());
      WEIR_TRY(redefine(space, *change.stream));
    }
    add_mirrored_change(request.batch, copies_.at(change.stream), change);
    if (request.batch.bytes() > kBytesPerWrite) WEIR_TRY(write());
  }
  return write();
}

Status Mirror::apply(store::Namespace& space, std::span<const RemoteStream* const> streams,
                     const client::Changes& changes) {
  const Status status = write_all(space, streams, changes);
  // Someone may have deleted a copy, which the next attempt then makes anew.
  if (!status.ok()) copies_.clear();
  return status;
}

}  // namespace weir::collect
