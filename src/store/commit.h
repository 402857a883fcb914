#pragma once

#include <string>

#include "model/batch.h"
#include "store/log/log.h"

namespace weir::store {

// Where forwarded changes came from. Empty for changes made here.
struct Origin {
  // The namespaces that they have passed through, which stops loops.
  std::string route;
  // Unless zero, names a run of writes whose record ids rise, so that a repeat can be told.
  std::uint64_t sender = 0;
  std::string last_record;

  bool operator==(const Origin&) const = default;
};

// One record of a namespace's log: the requests that shared a sync, as a single unit.
struct Commit {
  Origin origin;
  Batch batch;
  std::string definitions;  // Encoded. They take effect before the changes.
  // Those of the commit before, so that one damaged record cannot orphan all later data.
  std::string previous_definitions;

  // From the log record.
  Position position;
  Time time;
};

// Stream numbers from `lowest` to `highest`; none by default.
struct StreamSpan {
  std::uint32_t lowest = UINT32_MAX;
  std::uint32_t highest = 0;

  void include(StreamNumber stream) {
    lowest = std::min(lowest, index_of(stream));
    highest = std::max(highest, index_of(stream));
  }
  bool overlaps(const StreamSpan& other) const {
    return std::max(lowest, other.lowest) <= std::min(highest, other.highest);
  }
};

Buffer encode_commit(const Commit& commit);
Result<Commit> decode_commit(const LogRecord& record);
// Needs no decoding, so a reader can cheaply pass over commits that are not for it.
StreamSpan streams_of(const LogRecord& record);

}  // namespace weir::store
