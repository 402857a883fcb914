#pragma once

#include "collect/opcua/session.h"

namespace weir::collect::opcua {

// The node of a tag. A source's items are in the order of its tags.
struct Item {
  NodeName node;
  Ticks poll;
};

// Those of some tags that the server has a namespace for, as the nodes of a request.
struct Resolved {
  // Adds a fault to `scan` for each of the others.
  Resolved(std::span<const Item> items, std::span<const std::uint32_t> wanted,
           const Namespaces& namespaces, Scan& scan);

  std::vector<std::uint32_t> tags;
  std::vector<UA_ReadValueId> nodes;
  std::vector<std::uint32_t> unresolved;
};

// Adds a reading of the present value of each wanted tag.
Status read_items(Session& session, std::span<const Item> items,
                  std::span<const std::uint32_t> wanted, Scan& scan);

}  // namespace weir::collect::opcua
