#include "collect/opcua/items.h"

#include "collect/opcua/data_value.h"

namespace weir::collect::opcua {

Resolved::Resolved(std::span<const Item> items, std::span<const std::uint32_t> wanted,
                   const Namespaces& namespaces, Scan& scan) {
  for (const std::uint32_t tag : wanted) {
    if (const Result<UA_NodeId> node = items[tag].node.resolve(namespaces); node.ok()) {
      tags.push_back(tag);
      nodes.push_back(attribute_of(*node));
    } else {
      unresolved.push_back(tag);
      scan.readings.push_back(Reading::fault(tag, std::string(node.status().message())));
    }
  }
}

Status read_items(Session& session, std::span<const Item> items,
                  std::span<const std::uint32_t> wanted, Scan& scan) {
  Resolved resolved(items, wanted, session.namespaces(), scan);
  return session.read(resolved.nodes, scan.stop, [&](std::size_t index, const UA_DataValue& value) {
    scan.readings.push_back(to_reading(resolved.tags[index], value, session.namespaces()));
  });
}

}  // namespace weir::collect::opcua
