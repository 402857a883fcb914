#pragma once

#include <string>
#include <vector>

#include "model/batch.h"

namespace weir::store {

// The last event of each stream, where known. Writes keep it current. After a start, or a removal
// that reaches it, it is unknown until a reader looks it up. Its owner does the locking.
class LastEvents {
 public:
  // Streams below `stored_streams` may have events on disk; later ones start empty.
  explicit LastEvents(std::uint32_t stored_streams = 0);

  void apply(const Batch& batch);

  // If the last event is known, puts it into `rows` (no row for an empty stream) and returns
  // true. `rows` is empty and has the stream's shape.
  bool get(StreamNumber stream, Rows& rows) const;

  // A reader notes the stamp, looks the event up, and offers it. The offer is ignored if the
  // stream has changed in between.
  std::uint32_t stamp(StreamNumber stream) const { return slots_[index_of(stream)].stamp; }
  void offer(StreamNumber stream, std::uint32_t stamp, const Rows& last);

 private:
  enum class State : std::uint8_t { kEmpty, kKnown, kUnknown };

  struct Slot {
    std::int64_t key_word = 0;
    // The text of the key if it has any, then the other columns. One number needs no heap.
    std::string packed;
    std::uint32_t stamp = 0;
    State state = State::kEmpty;
  };

  static KeyView key_of(const Slot& slot, const Rows& like);
  static void pack(Slot& slot, const Rows& rows, std::size_t row);

  std::vector<Slot> slots_;
};

}  // namespace weir::store
