#include "store/catalog/definitions.h"

#include <map>

#include "base/bytes.h"
#include "model/type_json.h"
#include "store/catalog/catalog.h"

namespace weir::store {
namespace {

template <typename Mode>
void put_mode(Buffer& out, std::optional<Mode> mode) {
  put_varint(out, mode ? static_cast<std::uint64_t>(*mode) + 1 : 0);
}

template <typename Mode>
std::optional<Mode> read_mode(ByteReader& reader) {
  const std::uint64_t stored = reader.varint();
  return stored == 0 ? std::nullopt : std::optional(static_cast<Mode>(stored - 1));
}

void put_texts(Buffer& out, const std::vector<std::string>& texts) {
  put_varint(out, texts.size());
  for (const std::string& text : texts) put_text(out, text);
}

std::vector<std::string> read_texts(ByteReader& reader) {
  std::vector<std::string> texts(reader.count());
  for (std::string& text : texts) text = reader.text();
  return texts;
}

void put_trustee(Buffer& out, const Trustee& trustee) {
  put_varint(out, static_cast<std::uint64_t>(trustee.kind));
  put_text(out, trustee.id);
  put_text(out, trustee.tenant);
}

Trustee read_stored_trustee(ByteReader& reader) {
  return {reader.up_to(Trustee::Kind::kRole), std::string(reader.text()),
          std::string(reader.text())};
}

// An access list is its number within the record, followed by the list itself the first time.
class AccessWriter {
 public:
  void put(Buffer& out, const AccessPtr& list) {
    const auto [entry, is_new] = numbers_.try_emplace(list.get(), numbers_.size());
    put_varint(out, entry->second);
    if (!is_new) return;
    put_trustee(out, list->owner);
    put_varint(out, list->owner_was_chosen ? 1 : 0);
    put_varint(out, list->entries.size());
    for (const AccessEntry& each : list->entries) {
      put_trustee(out, each.trustee);
      put_varint(out, each.denies ? 1 : 0);
      put_varint(out, each.permissions);
    }
  }

 private:
  std::map<const AccessList*, std::size_t> numbers_;
};

class AccessReader {
 public:
  AccessPtr read(ByteReader& reader) {
    const std::size_t number = reader.up_to(lists_.size());
    if (number < lists_.size()) return lists_[number];
    AccessList list{read_stored_trustee(reader), reader.varint() != 0};
    list.entries.resize(reader.count());
    for (AccessEntry& each : list.entries) {
      each = {read_stored_trustee(reader), reader.varint() != 0, reader.up_to(kAllPermissions)};
    }
    return lists_.emplace_back(intern(std::move(list)));
  }

 private:
  std::vector<AccessPtr> lists_;
};

void put_view(Buffer& out, const StoredView& view) {
  put_varint(out, view.deleted ? 1 : 0);
  put_signed(out, ticks_of(view.definition.created));
  put_signed(out, ticks_of(view.definition.modified));
  Buffer text;
  JsonWriter json(text);
  write_view(json, view.definition);
  put_text(out, text.view());
}

Result<ViewHandle> read_stored_view(ByteReader& reader, AccessPtr access) {
  const bool deleted = reader.varint() != 0;
  const Time created = time_at(reader.signed_varint());
  const Time modified = time_at(reader.signed_varint());
  StreamView view = WEIR_TRY(read_view(Json::parse(reader.text())));
  view.created = created;
  view.modified = modified;
  return std::make_shared<StoredView>(StoredView{std::move(view), std::move(access), deleted});
}

void put_type(Buffer& out, const StoredType& type) {
  put_varint(out, type.number);
  put_varint(out, type.deleted ? 1 : 0);
  put_signed(out, ticks_of(type.definition->created));
  Buffer text;
  JsonWriter json(text);
  write_type(json, *type.definition);
  put_text(out, text.view());
}

Result<TypeHandle> read_stored_type(ByteReader& reader, AccessPtr access) {
  const std::uint32_t number = reader.up_to(UINT32_MAX);
  const bool deleted = reader.varint() != 0;
  const Time created = time_at(reader.signed_varint());
  Type type = WEIR_TRY(read_type(Json::parse(reader.text()), [](auto) { return nullptr; }));
  type.created = created;
  auto stored = std::make_shared<StoredType>(number, std::make_shared<Type>(std::move(type)),
                                             std::move(access));
  stored->deleted = deleted;
  return stored;
}

void put_stream(Buffer& out, const Stream& stream) {
  put_text(out, stream.id);
  put_text(out, stream.name);
  put_text(out, stream.description);
  put_texts(out, stream.indexes);
  put_mode(out, stream.interpolation);
  put_mode(out, stream.extrapolation);
  put_varint(out, stream.overrides.size());
  for (const PropertyOverride& change : stream.overrides) {
    put_text(out, change.property_id);
    put_text(out, change.uom);
    put_mode(out, change.interpolation);
  }
  put_texts(out, stream.tags);
  put_varint(out, stream.metadata.size());
  for (const auto& [key, value] : stream.metadata) {
    put_text(out, key);
    put_text(out, value);
  }
  put_signed(out, ticks_of(stream.created));
  put_signed(out, (stream.modified - stream.created).count());
}

void read_stream(ByteReader& reader, Stream& stream) {
  stream.id = reader.text();
  stream.name = reader.text();
  stream.description = reader.text();
  stream.indexes = read_texts(reader);
  stream.interpolation = read_mode<Interpolation>(reader);
  stream.extrapolation = read_mode<Extrapolation>(reader);
  stream.overrides.resize(reader.count());
  for (PropertyOverride& change : stream.overrides) {
    change.property_id = reader.text();
    change.uom = reader.text();
    change.interpolation = read_mode<Interpolation>(reader);
  }
  stream.tags = read_texts(reader);
  stream.metadata.resize(reader.count());
  for (auto& [key, value] : stream.metadata) {
    key = reader.text();
    value = reader.text();
  }
  stream.created = time_at(reader.signed_varint());
  stream.modified = stream.created + Ticks(reader.signed_varint());
}

}  // namespace

StoredType::StoredType(std::uint32_t number, TypePtr definition, AccessPtr access)
    : number(number), definition(std::move(definition)), access(std::move(access)) {
  if (!key_properties(*this->definition).empty()) layout.emplace(*this->definition);
}

void encode_definitions(const Definitions& definitions, Buffer& out) {
  if (definitions.size() == 0) return;
  put_varint(out, definitions.types.size());
  AccessWriter access;
  for (const TypeHandle& type : definitions.types) {
    access.put(out, type->access);
    put_type(out, *type);
  }

  put_varint(out, definitions.streams.size());
  std::int64_t previous = 0;
  for (const StreamHandle& stream : definitions.streams) {
    put_signed(out, index_of(stream->number) - std::exchange(previous, index_of(stream->number)));
    put_varint(out, stream->deleted_at);
    put_varint(out, stream->type->number);
    put_stream(out, stream->definition);
    access.put(out, stream->access);
    for (const MetadataChange& change : stream->metadata_changes) {
      put_signed(out, (change.time - stream->definition.created).count());
      put_text(out, change.client_id);
    }
  }
  put_varint(out, definitions.views.size());
  for (const ViewHandle& view : definitions.views) {
    access.put(out, view->access);
    put_view(out, *view);
  }
  put_varint(out, definitions.defaults.size());
  for (const auto& [collection, list] : definitions.defaults) {
    put_varint(out, static_cast<std::uint64_t>(collection));
    access.put(out, list);
  }
}

Result<std::size_t> load_definitions(std::string_view encoded, Catalog& catalog) {
  if (encoded.empty()) return std::size_t{0};
  ByteReader reader(encoded);
  AccessReader access;
  const std::size_t types = reader.count();
  for (std::size_t i = 0; i < types; ++i)
    catalog.put(WEIR_TRY(read_stored_type(reader, access.read(reader))));

  const std::size_t streams = reader.count();
  std::int64_t number = 0;
  for (std::size_t i = 0; i < streams; ++i) {
    auto stream = std::make_shared<StoredStream>();
    stream->number = static_cast<StreamNumber>(number += reader.signed_varint());
    stream->deleted_at = reader.varint();
    const std::uint32_t type_number = reader.up_to(UINT32_MAX);
    read_stream(reader, stream->definition);
    stream->access = access.read(reader);
    stream->metadata_changes.resize(stream->definition.metadata.size());
    for (MetadataChange& change : stream->metadata_changes) {
      change = {stream->definition.created + Ticks(reader.signed_varint()),
                std::string(reader.text())};
    }
    if (!reader.ok()) break;

    catalog.reserve_numbers(index_of(stream->number) + 1, type_number + 1);
    stream->type = catalog.type(type_number);
    if (!stream->type) continue;
    stream->definition.type_id = stream->type->definition->id;
    catalog.put(std::move(stream));
  }
  const std::size_t views = reader.count();
  for (std::size_t i = 0; i < views; ++i)
    catalog.put(WEIR_TRY(read_stored_view(reader, access.read(reader))));
  for (std::size_t left = reader.count(); left > 0; --left) {
    const Collection collection = reader.up_to(Collection::kViews);
    catalog.put(collection, access.read(reader));
  }
  if (!reader.ok()) return Status(Code::kDamaged, "stored definitions are malformed");
  return types + streams + views;
}

}  // namespace weir::store
