#pragma once

#include "collect/source_runner.h"
#include "store/store.h"

namespace weir::hub {

// Turns Bad the tags that were collected before and that none of `runners` has now, also if they
// were dropped while the hub was stopped. The system log keeps the names until the next call.
Status retire_dropped_tags(store::Store& store, const Clock& clock,
                           std::span<collect::SourceRunner* const> runners);

}  // namespace weir::hub
