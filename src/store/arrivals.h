#pragma once

#include <map>
#include <mutex>

#include "store/commit.h"

namespace weir::store {

// The last record that each forwarding sender has had committed. It is a function of the log, and
// is checkpointed with the manifest. Safe to call from any thread.
class Arrivals {
 public:
  using LastRecords = std::map<std::uint64_t, std::string>;
  static constexpr std::size_t kMostSenders = 10'000;

  void restore(LastRecords saved);
  LastRecords last_records() const;

  void note(const Origin& origin);
  // Whether all records from `first_record` to the origin's last have arrived before. kConflict if
  // only some have.
  Result<bool> is_repeat(const Origin& origin, const std::string& first_record) const;

 private:
  mutable std::mutex mutex_;
  LastRecords last_records_;
};

}  // namespace weir::store
