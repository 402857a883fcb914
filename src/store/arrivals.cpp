#include "store/arrivals.h"

namespace weir::store {

void Arrivals::restore(LastRecords saved) {
  const std::lock_guard lock(mutex_);
  last_records_ = std::move(saved);
}

Arrivals::LastRecords Arrivals::last_records() const {
  const std::lock_guard lock(mutex_);
  return last_records_;
}

void Arrivals::note(const Origin& origin) {
  if (origin.sender == 0) return;
  const std::lock_guard lock(mutex_);
  std::string& last = last_records_[origin.sender];
  last = std::max(last, origin.last_record);
}

Result<bool> Arrivals::is_repeat(const Origin& origin, const std::string& first_record) const {
  if (origin.sender == 0) return false;
  const std::lock_guard lock(mutex_);
  const auto found = last_records_.find(origin.sender);
  if (found == last_records_.end()) {
    if (last_records_.size() < kMostSenders) return false;
    return error(Code::kForbidden, "a namespace takes changes from at most {} jobs of other hubs",
                 kMostSenders);
  }
  if (origin.last_record <= found->second) return true;
  if (first_record > found->second) return false;
  return Status(Code::kConflict, "some of these records have arrived before; send them in parts");
}

}  // namespace weir::store
