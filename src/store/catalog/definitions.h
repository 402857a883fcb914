#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/buffer.h"
#include "model/access_list.h"
#include "model/batch.h"
#include "model/layout.h"
#include "model/stream.h"
#include "model/stream_view.h"

namespace weir::store {

struct StoredType {
  static constexpr std::string_view kKind = "type";

  StoredType(std::uint32_t number, TypePtr definition, AccessPtr access = standard_access());

  std::uint32_t number;
  TypePtr definition;
  std::optional<Layout> layout;  // Only a type with a key has one.
  AccessPtr access;              // Up to date only in the catalog's own handle, not in a stream's.
  bool deleted = false;

  const std::string& id() const { return definition->id; }
  const Type& described() const { return *definition; }
  bool is_deleted() const { return deleted; }
};

struct MetadataChange {
  Time time;
  std::string client_id;
};

struct StoredStream {
  static constexpr std::string_view kKind = "stream";

  StreamNumber number{};
  // The sequence of the commit that deleted it, or zero. A deleted stream is remembered while the
  // log holds its changes, so that their readers can still name it.
  std::uint64_t deleted_at = 0;
  std::shared_ptr<const StoredType> type;
  AccessPtr access = standard_access();
  Stream definition;
  std::vector<MetadataChange> metadata_changes;  // The last one of each entry of the metadata.

  const std::string& id() const { return definition.id; }
  const Layout& layout() const { return *type->layout; }
  const Stream& described() const { return definition; }
  bool is_deleted() const { return deleted_at != 0; }
};

struct StoredView {
  static constexpr std::string_view kKind = "stream view";

  StreamView definition;
  AccessPtr access;
  bool deleted = false;

  const std::string& id() const { return definition.id; }
  const StreamView& described() const { return definition; }
  bool is_deleted() const { return deleted; }
};

// The numbers are part of the file formats.
enum class Collection : std::uint8_t { kTypes = 0, kStreams = 1, kViews = 2 };
inline constexpr std::size_t kCollections = 3;

// All are immutable: a change makes a new one under the same number.
using TypeHandle = std::shared_ptr<const StoredType>;
using StreamHandle = std::shared_ptr<const StoredStream>;
using ViewHandle = std::shared_ptr<const StoredView>;

// The new state of each object that changed. Applying it twice does no harm.
struct Definitions {
  std::vector<TypeHandle> types;
  std::vector<StreamHandle> streams;
  std::vector<ViewHandle> views;
  // The lists that decide who may create in a collection, and that new objects start with.
  std::vector<std::pair<Collection, AccessPtr>> defaults;

  std::size_t size() const {
    return types.size() + streams.size() + views.size() + defaults.size();
  }
};

class Catalog;

// Writes nothing if there are none.
void encode_definitions(const Definitions& definitions, Buffer& out);
// Applies them to `catalog`, and returns how many there were. A stream whose type was lost to
// damage is left out.
Result<std::size_t> load_definitions(std::string_view encoded, Catalog& catalog);

}  // namespace weir::store
