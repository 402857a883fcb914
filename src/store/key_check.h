#pragma once

#include <span>

#include "store/history/history_reader.h"

namespace weir::store {

// A change that is accepted but not yet in history.
struct PendingChange {
  const Rows* rows;
  Change change;
};

// Checks that an Insert finds none of its keys, and that a Replace or Remove finds all of them,
// in the stream's history as changed by `pending`. The error names the first offending key.
Status check_keys(const StoredStream& stream, const Rows& rows, const Change& change,
                  std::span<const PendingChange> pending, HistoryReader& history);

}  // namespace weir::store
