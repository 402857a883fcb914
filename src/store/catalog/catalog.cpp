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

Result<TypeHandle> Catalog::get_type(std::string_view id) const {
  if (TypeHandle found = find_type(id)) return found;
  return no_such_type(id);
}

Result<StreamHandle> Catalog::get_stream(std::string_view id) const {
  if (const StreamHandle& found = find_stream(id)) return found;
  return no_such_stream(id);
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

std::vector<TypePtr> Catalog::search_types(const Search& search) const {
  std::vector<TypePtr> found;
  for (const auto& [type, version] : types_) {
    if (type && !type->deleted && search.matches(*type->definition)) {
      found.push_back(type->definition);
    }
  }
  return found;
}

std::vector<StreamHandle> Catalog::search_streams(const Search& search) const {
  std::vector<StreamHandle> found;
  for (const Slot& slot : slots_) {
    if (slot.stream && slot.stream->deleted_at == 0 && search.matches(slot.stream->definition)) {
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
  for (const Slot& slot : slots_) {
    if (slot.stream && slot.version > version) changed.streams.push_back(slot.stream);
  }
  return changed;
}

void Catalog::put(TypeHandle type) {
  reserve_numbers(0, type->number + 1);
  TypeSlot& slot = types_[type->number];
  if (slot.type && !type->deleted) return;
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
  slot.version = ++version_;
}

void Catalog::reserve_numbers(std::uint32_t streams, std::uint32_t types) {
  if (streams > slots_.size()) slots_.resize(streams);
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

Status no_such_stream(std::string_view id) {
  return error(Code::kNotFound, "there is no stream {}", quote(id))
      .with_parameter("StreamId", as_utf8(id));
}

}  // namespace weir::store
