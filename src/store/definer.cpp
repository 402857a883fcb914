#include "store/definer.h"

#include <map>

#include "base/limits.h"
#include "base/text.h"
#include "model/id.h"

namespace weir::store {
namespace {

template <typename Map, typename Otherwise>
typename Map::mapped_type find_pending(const Map& pending, std::string_view id,
                                       Otherwise otherwise) {
  std::string scratch;
  const auto found = pending.find(fold_case(id, scratch));
  if (found == pending.end()) return otherwise();
  return found->second->is_deleted() ? nullptr : found->second;
}

}  // namespace

Definer::Definer(const SharedCatalog& catalog, std::string_view tenant, std::uint64_t sequence,
                 Time now)
    : catalog_(catalog), tenant_(tenant), sequence_(sequence), now_(now) {
  const CatalogLock view = catalog_.view();
  next_type_ = view->next_type_number();
  first_new_stream_ = view->next_stream_number();
}

Definer::Savepoint Definer::begin_request(const Principal& principal) {
  permits_.emplace(principal, tenant_);
  access_of_new_ = {};
  return {definitions_.types.size(),    definitions_.streams.size(), definitions_.views.size(),
          definitions_.defaults.size(), new_streams_.size(),         next_type_};
}

void Definer::roll_back(const Savepoint& savepoint) {
  const auto restore = [](auto& handles, std::size_t count, auto& by_id) {
    if (handles.size() == count) return;
    handles.resize(count);
    by_id.clear();
    for (const auto& handle : handles) by_id[fold_case(handle->id())] = handle;
  };
  restore(definitions_.types, savepoint.types, types_by_id_);
  restore(definitions_.streams, savepoint.streams, streams_by_id_);
  restore(definitions_.views, savepoint.views, views_by_id_);
  definitions_.defaults.resize(savepoint.defaults);
  new_streams_.resize(savepoint.new_streams);
  next_type_ = savepoint.next_type;
}

TypeHandle Definer::find_type(std::string_view id) const {
  return find_pending(types_by_id_, id, [&] { return catalog_.view()->find_type(id); });
}

StreamHandle Definer::find_stream(std::string_view id) const {
  return find_pending(streams_by_id_, id, [&] { return catalog_.view()->find_stream(id); });
}

ViewHandle Definer::find_view(std::string_view id) const {
  return find_pending(views_by_id_, id, [&] { return catalog_.view()->find_view(id); });
}

TypeHandle Definer::record(StoredType type) {
  const auto& handle =
      definitions_.types.emplace_back(std::make_shared<const StoredType>(std::move(type)));
  return types_by_id_[fold_case(handle->id())] = handle;
}

StreamHandle Definer::record(StoredStream stream) {
  const auto& handle =
      definitions_.streams.emplace_back(std::make_shared<const StoredStream>(std::move(stream)));
  return streams_by_id_[fold_case(handle->id())] = handle;
}

ViewHandle Definer::record(StoredView view) {
  const auto& handle =
      definitions_.views.emplace_back(std::make_shared<const StoredView>(std::move(view)));
  return views_by_id_[fold_case(handle->id())] = handle;
}

Result<TypeHandle> Definer::ensure_type(const TypePtr& type) {
  // A part without an id is not a type of its own, but may hold some.
  if (type->id.empty() || !find_type(type->id)) {
    for (const TypePtr& part : parts_of(*type)) {
      if (is_composite(part->code)) WEIR_TRY(ensure_type(part));
    }
  }
  if (type->id.empty()) return TypeHandle();
  if (TypeHandle existing = find_type(type->id)) {
    WEIR_TRY(checked(existing, type->id, *permits_, Permission::kRead));
    if (same_definition(*existing->definition, *type)) return existing;
    return error(Code::kConflict, "type {} exists with another definition, and types cannot change",
                 quote(type->id))
        .with_parameter("TypeId", type->id);
  }
  AccessPtr access = WEIR_TRY(access_for_new(Collection::kTypes, StoredType::kKind, type->id));
  auto dated = std::make_shared<Type>(*type);
  dated->created = now_;
  return record(StoredType(next_type_++, std::move(dated), std::move(access)));
}

Status Definer::delete_type(std::string_view id) {
  StoredType type = *WEIR_TRY(checked(find_type(id), id, *permits_, Permission::kDelete));
  const auto in_use = [&](const auto& user) {
    const bool may_know = permits_->allow(Permission::kRead, user->access);
    return error(Code::kConflict, "type {} is in use by {} {}", quote(id), user->kKind,
                 may_know ? quote(user->id()) : "that this client may not read");
  };
  // Copies, since the lookups below take the catalog's lock again.
  auto [streams, types, views] = [&] {
    const CatalogLock catalog = catalog_.view();
    return std::tuple(catalog->streams_of_type(type), catalog->type_shelves()[0]->objects,
                      catalog->view_shelves()[0]->objects);
  }();
  std::ranges::copy(definitions_.streams, std::back_inserter(streams));
  std::ranges::copy(definitions_.types, std::back_inserter(types));
  std::ranges::copy(definitions_.views, std::back_inserter(views));
  for (const StreamHandle& each : streams) {
    if (each->type->number == type.number && find_stream(each->id()) == each) return in_use(each);
  }
  for (const TypeHandle& each : types) {
    if (refers_to(each->described(), id) && find_type(each->id()) == each) return in_use(each);
  }
  for (const ViewHandle& each : views) {
    if (refers_to(each->described(), id) && find_view(each->id()) == each) return in_use(each);
  }
  type.deleted = true;
  record(std::move(type));
  return {};
}

Result<StreamHandle> Definer::put_stream(Stream stream) {
  StreamHandle existing = find_stream(stream.id);
  if (!existing) {
    TypeHandle type =
        WEIR_TRY(checked(find_type(stream.type_id), stream.type_id, *permits_, Permission::kRead));
    return add_stream(std::move(type), std::move(stream));
  }
  WEIR_TRY(checked(existing, stream.id, *permits_, Permission::kWrite));
  if (!same_name(stream.type_id, existing->type->id())) {
    if (!find_type(stream.type_id)) return no_such_type(stream.type_id);
    return error(Code::kConflict, "stream {} has type {}, which only a stream view can change",
                 quote(stream.id), quote(existing->type->id()))
        .with_parameter("StreamId", stream.id);
  }
  WEIR_TRY(check_stream(stream, *existing->type->definition));
  stream.id = existing->id();
  stream.type_id = existing->type->id();
  stream.created = existing->definition.created;
  stream.modified = existing->definition.modified;
  if (stream == existing->definition) return existing;
  stream.modified = now_;
  StoredStream changed{existing->number, 0, existing->type, existing->access, std::move(stream)};
  note_metadata_changes(existing.get(), changed);
  return record(std::move(changed));
}

Result<StreamHandle> Definer::add_stream(TypeHandle type, Stream definition) {
  AccessPtr access =
      WEIR_TRY(access_for_new(Collection::kStreams, StoredStream::kKind, definition.id));
  WEIR_TRY(check_stream(definition, *type->definition));
  definition.type_id = type->id();
  definition.created = definition.modified = now_;
  StoredStream stream{{}, 0, std::move(type), std::move(access), std::move(definition)};
  note_metadata_changes(nullptr, stream);
  return add_stream(std::move(stream));
}

StreamHandle Definer::add_stream(StoredStream stream) {
  stream.number = static_cast<StreamNumber>(first_new_stream_ + new_streams_.size());
  return new_streams_.emplace_back(record(std::move(stream)));
}

void Definer::note_metadata_changes(const StoredStream* before, StoredStream& after) const {
  std::map<std::pair<std::string_view, std::string_view>, const MetadataChange*> unchanged;
  for (std::size_t i = 0; before != nullptr && i < before->metadata_changes.size(); ++i) {
    unchanged.emplace(before->definition.metadata[i], &before->metadata_changes[i]);
  }
  after.metadata_changes.reserve(after.definition.metadata.size());
  for (const auto& entry : after.definition.metadata) {
    const auto found = unchanged.find(entry);
    after.metadata_changes.push_back(found != unchanged.end()
                                         ? *found->second
                                         : MetadataChange{now_, permits_->principal().client_id});
  }
}

Result<ViewHandle> Definer::put_view(StreamView view) {
  WEIR_TRY(check_id(view.id));
  for (std::string* id : {&view.source_type_id, &view.target_type_id}) {
    *id = WEIR_TRY(checked(find_type(*id), *id, *permits_, Permission::kRead))->id();
  }
  view.created = view.modified = now_;
  ViewHandle existing = find_view(view.id);
  if (!existing) {
    AccessPtr access = WEIR_TRY(access_for_new(Collection::kViews, StoredView::kKind, view.id));
    return record(StoredView{std::move(view), std::move(access)});
  }
  WEIR_TRY(checked(existing, view.id, *permits_, Permission::kWrite));
  if (same_definition(existing->definition, view)) return existing;
  view.id = existing->id();
  view.created = existing->definition.created;
  return record(StoredView{std::move(view), existing->access});
}

Status Definer::delete_view(std::string_view id) {
  StoredView view = *WEIR_TRY(checked(find_view(id), id, *permits_, Permission::kDelete));
  view.deleted = true;
  record(std::move(view));
  return {};
}

AccessPtr Definer::default_access(Collection collection) const {
  const auto& pending = definitions_.defaults;
  const auto found = std::find_if(pending.rbegin(), pending.rend(),
                                  [&](auto& each) { return each.first == collection; });
  return found != pending.rend() ? found->second : catalog_.view()->default_access(collection);
}

Result<AccessPtr> Definer::access_for_new(Collection collection, std::string_view kind,
                                          std::string_view id) {
  AccessPtr& access = access_of_new_[static_cast<std::size_t>(collection)];
  if (access) return access;
  const AccessPtr inherited = default_access(collection);
  const Principal& creator = permits_->principal();
  if (!permits_->allow(Permission::kWrite, inherited)) {
    return error(Code::kForbidden, "client {} may not create {} {}", quote(creator.client_id), kind,
                 quote(id));
  }
  return access = intern({{Trustee::Kind::kClient, creator.client_id, creator.tenant},
                          false,
                          inherited->entries});
}

Result<AccessPtr> Definer::edited(const AccessPtr& list, const AccessEdit& edit,
                                  std::string_view kind) const {
  const Status may_manage =
      permits_->require(Permission::kManageAccess, list, kind, edit.id.value_or("all"));
  if (!permits_->allow(Permission::kShare, list)) WEIR_TRY(may_manage);
  AccessList changed = *list;
  WEIR_TRY(edit.apply(changed));
  if (changed.entries.size() > limits::kAccessEntries) {
    return invalid("an access list has at most {} entries", limits::kAccessEntries);
  }
  const auto without_sharing = [&](AccessList whole) {
    std::erase_if(whole.entries, [&](const AccessEntry& entry) {
      return !entry.denies && entry.permissions == bit_of(Permission::kRead) &&
             edit.is_shared_role(entry.trustee);
    });
    return whole;
  };
  if (!may_manage.ok() && without_sharing(changed) != without_sharing(*list)) return may_manage;
  return intern(std::move(changed));
}

template <typename Stored>
Status Definer::edit_access_of(const std::shared_ptr<const Stored>& found, const AccessEdit& edit) {
  if (!found) return checked(found, *edit.id, *permits_, Permission::kManageAccess).status();
  Stored changed = *found;
  changed.access = WEIR_TRY(edited(found->access, edit, Stored::kKind));
  if (changed.access != found->access) record(std::move(changed));
  return {};
}

Status Definer::edit_access(const AccessEdit& edit) {
  if (!edit.id) {
    AccessPtr list = WEIR_TRY(edited(default_access(edit.collection), edit, "new objects:"));
    definitions_.defaults.emplace_back(edit.collection, std::move(list));
    return {};
  }
  if (edit.collection == Collection::kTypes) return edit_access_of(find_type(*edit.id), edit);
  if (edit.collection == Collection::kViews) return edit_access_of(find_view(*edit.id), edit);
  return edit_access_of(find_stream(*edit.id), edit);
}

}  // namespace weir::store
