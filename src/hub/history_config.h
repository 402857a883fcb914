#pragma once

#include "hub/config_table.h"
#include "store/store.h"

namespace weir::hub {

// Reads [history] and [[history.namespace]], and returns all that they give.
Result<Cells> read_history_limits(const ConfigTable& root, store::StoreOptions& options);

// Their part of the reference page.
std::string history_reference();

}  // namespace weir::hub
