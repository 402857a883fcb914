#pragma once

#include "collect/opcua/node_name.h"
#include "collect/source.h"

namespace weir::collect::opcua {

// Such as "BadNodeIdUnknown".
std::string status_text(UA_StatusCode code);

// docs/opcua.md lists what becomes of each type.
Reading to_reading(std::uint32_t tag, const UA_DataValue& value, const Namespaces& namespaces);

}  // namespace weir::collect::opcua
