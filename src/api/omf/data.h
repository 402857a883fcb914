#pragma once

#include "store/namespace.h"

namespace weir::api::omf {

// Turns a data message into one request of Updates or of Removes. Static data and links are passed
// over. An error names the item.
Result<store::WriteRequest> read_omf_data(std::string_view json, Operation operation,
                                          const store::Namespace& space,
                                          const Principal& principal);

}  // namespace weir::api::omf
