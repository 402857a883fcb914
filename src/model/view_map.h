#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/json_writer.h"
#include "model/stream.h"
#include "model/stream_view.h"
#include "model/type.h"

namespace weir {

// What a stream view does to each property, once those that it does not list are matched.
struct ViewMap {
  enum Flag { kAdd = 1, kRemove = 2, kRename = 4, kMove = 8, kConvert = 16, kInvalid = 32 };

  struct Entry {
    const Property* source = nullptr;  // Null if the target's property is added.
    const Property* target = nullptr;  // Null if the source's property is dropped.
    int flags = 0;
    std::shared_ptr<const ViewMap> inner;  // For objects with a view of their own.
  };

  const Type* source = nullptr;
  const Type* target = nullptr;
  std::vector<Entry> entries;  // The source's properties in order, then those added.
};

// Fails if the view lists a property that is missing, or one twice. The map points into the types.
Result<ViewMap> map_view(const StreamView& view, const Type& source, const Type& target);
inline Status check_view(const StreamView& view, const Type& source, const Type& target) {
  return map_view(view, source, target).status();
}

void write_view_map(JsonWriter& json, const ViewMap& map);

// The stream under the target type. Its indexes and overrides follow their properties, and go
// with those that are dropped.
Stream retyped(Stream stream, const ViewMap& map);

}  // namespace weir
