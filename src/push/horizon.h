#pragma once

#include "base/hash.h"
#include "base/text.h"
#include "push/parcel.h"

namespace weir::push {

// The highest key of each stream in a backlog. A record beyond it touches nothing in the backlog,
// so it can go first and the receiver still ends as it would in strict order.
class Horizon {
 public:
  bool lets_pass(const RecordView& record) {
    const auto found = highest_.find(name_of(record));
    return found == highest_.end() || (!record.deletes_stream && record.key() > found->second);
  }

  void include(const RecordView& record) {
    // A stream that is made again must wait for the deletion.
    Key key = record.deletes_stream ? KeyRange().last : Key(record.last_key());
    const auto [found, is_new] = highest_.try_emplace(name_of(record), key);
    if (KeyView(key) > found->second) found->second = std::move(key);
  }

  void clear() { highest_ = {}; }

 private:
  std::uint64_t name_of(const RecordView& record) {
    return hash_bytes(fold_case(record.stream->id(), scratch_));
  }

  boost::unordered_flat_map<std::uint64_t, Key> highest_;
  std::string scratch_;
};

}  // namespace weir::push
