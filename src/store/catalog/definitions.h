#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/buffer.h"
#include "model/batch.h"
#include "model/layout.h"
#include "model/stream.h"

namespace weir::store {

struct StoredType {
  StoredType(std::uint32_t number, TypePtr definition, bool deleted = false);

  std::uint32_t number;
  TypePtr definition;
  std::optional<Layout> layout;  // Only a type with a key has one.
  bool deleted;
};

struct StoredStream {
  StreamNumber number{};
  // The sequence of the commit that deleted it, or zero. A deleted stream is remembered while the
  // log holds its changes, so that their readers can still name it.
  std::uint64_t deleted_at = 0;
  std::shared_ptr<const StoredType> type;
  Stream definition;

  const std::string& id() const { return definition.id; }
  const Layout& layout() const { return *type->layout; }
};

// Both are immutable: a change makes a new one under the same number.
using TypeHandle = std::shared_ptr<const StoredType>;
using StreamHandle = std::shared_ptr<const StoredStream>;

// The new state of each type and stream that changed. Applying it twice does no harm.
struct Definitions {
  std::vector<TypeHandle> types;
  std::vector<StreamHandle> streams;

  std::size_t size() const { return types.size() + streams.size(); }
};

class Catalog;

// Writes nothing if there are none.
void encode_definitions(const Definitions& definitions, Buffer& out);
// Applies them to `catalog`, and returns how many there were. A stream whose type was lost to
// damage is left out.
Result<std::size_t> load_definitions(std::string_view encoded, Catalog& catalog);

}  // namespace weir::store
