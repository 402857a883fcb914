#pragma once

#include <vector>

#include "model/batch.h"
#include "store/history/erased_keys.h"

namespace weir::store {

// The changes since the last flush, as they were committed. Adding a batch only copies its
// columns and links each change to the one before on its stream; sorting waits for a read or the
// flush. Its owner does the locking.
class Memtable {
 public:
  // It is expected to be flushed at about `full_bytes`.
  explicit Memtable(std::size_t full_bytes) : full_bytes_(full_bytes) {}

  void add(const Batch& batch);
  // Keeps the memory.
  void clear();

  std::size_t bytes() const { return changes_.bytes() + previous_.size() * sizeof(Link); }
  // No stream with this number or a higher one has changes.
  std::uint32_t stream_limit() const { return static_cast<std::uint32_t>(newest_.size()); }

  // Replaces `rows` with the stream's surviving events within `range`, sorted, and `erased` with
  // what it removes from older layers. `picked` is scratch memory.
  void resolve(StreamNumber stream, const KeyRange& range, Rows& rows, ErasedKeys& erased,
               std::vector<std::uint32_t>& picked) const;

 private:
  // The index of a change plus one, or zero for none.
  using Link = std::uint32_t;

  void reserve_full_size();

  std::size_t full_bytes_;
  bool is_reserved_ = false;
  Batch changes_;
  std::vector<Link> previous_;  // By change.
  std::vector<Link> newest_;    // By stream.
};

}  // namespace weir::store
