#pragma once

#include <vector>

#include "model/stream.h"
#include "store/commit.h"

namespace weir::store {

// Changes that are applied whole or not at all.
struct WriteRequest {
  // A stream to create with the write, along with its type if that is missing. If it has come
  // into being meanwhile with the same spelling and type it is used, and otherwise the write
  // fails with kStale.
  struct NewStream {
    std::string id;
    TypePtr type;
  };

  // Changes name `new_streams[i]` by this number plus i.
  static constexpr std::uint32_t kFirstNewStream = std::uint32_t{1} << 31;

  Batch batch;
  std::vector<NewStream> new_streams;
  // With an origin, the changes were checked where they were made and are not refused here: an
  // Insert or Replace that does not fit becomes an Update. If the sender's records up to
  // `origin.last_record` have been written before, nothing is; if only some have, it is kConflict.
  Origin origin;
  std::string first_record;
  // For a batch of Removes: lets them name keys that are not there.
  bool removes_if_present = false;
  // If set, the request deletes this stream, should it exist, and does nothing else.
  std::string deleted_stream;
};

}  // namespace weir::store
