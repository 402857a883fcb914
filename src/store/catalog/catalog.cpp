#include "store/catalog/catalog.h"

#include "base/hash.h"
#include "base/text.h"

namespace weir::store {

Catalog::Wanted::Wanted(std::string_view wanted_id) : id(wanted_id) {
  thread_local std::string scratch;
  hash = hash_bytes(fold_case(id, scratch));
}

bool Catalog::IndexEqual::operator()(const Indexed& a, const Indexed& b) const {
  return a.hash == b.hash && same_name(*a.id, *b.id);
}

bool Catalog::IndexEqual::operator()(const Wanted& a, const Indexed& b) const {
  return a.hash == b.hash && same_name(a.id, *b.id);
}

std::uint32_t Catalog::newest_with_id(std::string_view id) const {
  const auto found = index_.find(Wanted(id));
  return found == index_.end() ? kNoNumber : found->number;
}

TypeHandle Catalog::find_type(std::string_view id) const {
  const auto found = type_numbers_.find(fold_case(id));
  if (found == type_numbers_.end() || types_[found->second].type->deleted) return nullptr;
  return types_[found->second].type;
}

const StreamHandle& Catalog::find_stream(std::string_view id) const {
  const StreamHandle& found = stream(StreamNumber{newest_with_id(id)});
  return found && found->deleted_at == 0 ? found : kNoStream;
}

ViewHandle Catalog::find_view(std::string_view id) const {
  const auto found = views_.find(fold_case(id));
  return found == views_.end() || found->second.view->deleted ? nullptr : found->second.view;
}

TypeHandle Catalog::type(std::uint32_t number) const {
  return number < types_.size() ? types_[number].type : nullptr;
}

std::vector<StreamNumber> Catalog::numbers_of(std::string_view id) const {
  std::vector<StreamNumber> numbers;
  for (auto number = newest_with_id(id); number != kNoNumber && slots_[number].stream;
       number = slots_[number].earlier_with_id) {
    numbers.push_back(StreamNumber{number});
  }
  return numbers;
}

Shelves<StoredType> Catalog::type_shelves() const {
  auto shelf = std::make_shared<Shelf<StoredType>>();
  for (const auto& [type, version] : types_) {
    if (type && !type->deleted) shelf->add(type);
  }
  return {shelf};
}

Shelves<StoredView> Catalog::view_shelves() const {
  auto shelf = std::make_shared<Shelf<StoredView>>();
  for (const auto& [id, slot] : views_) {
    if (!slot.view->deleted) shelf->add(slot.view);
  }
  return {shelf};
}

std::span<const Catalog::Slot> Catalog::slots_on_shelf(std::size_t shelf) const {
  const auto rest = std::span(slots_).subspan(shelf * kShelfStreams);
  return rest.first(std::min(rest.size(), kShelfStreams));
}

Shelves<StoredStream> Catalog::stream_shelves() const {
  const std::lock_guard lock(shelves_mutex_);
  for (std::size_t index = 0; index < shelves_.size(); ++index) {
    if (shelves_[index]) continue;
    auto shelf = std::make_shared<Shelf<StoredStream>>();
    for (const Slot& slot : slots_on_shelf(index)) {
      if (slot.stream && !slot.stream->is_deleted()) shelf->add(slot.stream);
    }
    shelves_[index] = std::move(shelf);
  }
  return shelves_;
}

std::vector<StreamHandle> Catalog::streams_of_type(const StoredType& type) const {
  std::vector<StreamHandle> found;
  for (const Slot& slot : slots_) {
    if (slot.stream && !slot.stream->is_deleted() && slot.stream->type->number == type.number) {
      found.push_back(slot.stream);
    }
  }
  return found;
}

Definitions Catalog::changed_since(std::uint64_t version) const {
  Definitions changed;
  if (version == version_) return changed;
  for (const TypeSlot& slot : types_) {
    if (slot.version > version) changed.types.push_back(slot.type);
  }
  for (std::size_t shelf = 0; shelf < shelf_versions_.size(); ++shelf) {
    if (shelf_versions_[shelf] <= version) continue;
    for (const Slot& slot : slots_on_shelf(shelf)) {
      if (slot.stream && slot.version > version) changed.streams.push_back(slot.stream);
    }
  }
  for (const auto& [id, slot] : views_) {
    if (slot.version > version) changed.views.push_back(slot.view);
  }
  for (std::size_t index = 0; index < kCollections; ++index) {
    if (defaults_[index].version > version) {
      changed.defaults.emplace_back(static_cast<Collection>(index), defaults_[index].access);
    }
  }
  return changed;
}

void Catalog::put(TypeHandle type) {
  reserve_numbers(0, type->number + 1);
  TypeSlot& slot = types_[type->number];
  if (slot.type && slot.type->deleted) return;
  std::uint32_t& newest = type_numbers_[fold_case(type->definition->id)];
  newest = std::max(newest, type->number);
  slot = {std::move(type), ++version_};
}

void Catalog::put(StreamHandle stream) {
  const std::uint32_t number = index_of(stream->number);
  reserve_numbers(number + 1, 0);
  Slot& slot = slots_[number];
  if (slot.stream && slot.stream->deleted_at != 0) return;

  // The index points into the newest handle, so its entry is made afresh.
  const Indexed entry{Wanted(stream->id()).hash, &stream->id(), number};
  const auto [indexed, is_new_id] = index_.insert(entry);
  if (!is_new_id && indexed->number <= number) {
    if (indexed->number < number) slot.earlier_with_id = indexed->number;
    index_.erase(indexed);
    index_.insert(entry);
  }

  if (slot.stream) --live_streams_;
  if (stream->deleted_at == 0) {
    ++live_streams_;
  } else {
    deleted_streams_.push_back(stream->number);
  }
  slot.stream = std::move(stream);
  slot.version = shelf_versions_[number / kShelfStreams] = ++version_;
  shelves_[number / kShelfStreams] = nullptr;
}

void Catalog::put(ViewHandle view) {
  ViewSlot& slot = views_[fold_case(view->id())];
  slot = {std::move(view), ++version_};
}

void Catalog::put(Collection collection, AccessPtr default_access) {
  defaults_[static_cast<std::size_t>(collection)] = {std::move(default_access), ++version_};
}

void Catalog::put(const Definitions& definitions) {
  for (const TypeHandle& type : definitions.types) put(type);
  for (const StreamHandle& stream : definitions.streams) put(stream);
  for (const ViewHandle& view : definitions.views) put(view);
  for (const auto& [collection, access] : definitions.defaults) put(collection, access);
}

void Catalog::reserve_numbers(std::uint32_t streams, std::uint32_t types) {
  if (streams > slots_.size()) {
    slots_.resize(streams);
    shelves_.resize((streams + kShelfStreams - 1) / kShelfStreams);
    shelf_versions_.resize(shelves_.size());
  }
  if (types > types_.size()) types_.resize(types);
}

void Catalog::forget_deleted_streams(std::uint64_t up_to_sequence) {
  std::erase_if(deleted_streams_, [&](StreamNumber number) {
    StreamHandle& stream = slots_[index_of(number)].stream;
    if (stream->deleted_at > up_to_sequence) return false;
    const auto indexed = index_.find(Wanted(stream->id()));
    if (indexed != index_.end() && indexed->number == index_of(number)) index_.erase(indexed);
    stream = nullptr;
    return true;
  });
}

Status no_such_type(std::string_view id) {
  return error(Code::kNotFound, "there is no type {}", quote(id))
      .with_parameter("TypeId", as_utf8(id));
}

Status no_such_view(std::string_view id) {
  return error(Code::kNotFound, "there is no stream view {}", quote(id))
      .with_parameter("StreamViewId", as_utf8(id));
}

Status no_such_stream(std::string_view id) {
  return error(Code::kNotFound, "there is no stream {}", quote(id))
      .with_parameter("StreamId", as_utf8(id));
}

}  // namespace weir::store
