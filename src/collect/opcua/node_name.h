#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "collect/opcua/ua.h"

namespace weir::collect::opcua {

// A server's namespace URIs, by index. The order can change when the server restarts.
using Namespaces = std::vector<std::string>;

// A node as users write it, such as `nsu=urn:plant;s=Pump1.Flow` or `ns=2;i=7`.
class NodeName {
 public:
  static Result<NodeName> parse(std::string_view text);

  // The result borrows from this object. Fails if the server lacks the namespace.
  Result<UA_NodeId> resolve(const Namespaces& namespaces) const;

 private:
  std::string uri_;  // Empty if it was given by index.
  Owned<UA_NodeId> id_;
};

// With the namespace as a URI, unless it is the standard's own or not among `namespaces`.
std::string format_node(const UA_NodeId& id, const Namespaces& namespaces);

}  // namespace weir::collect::opcua
