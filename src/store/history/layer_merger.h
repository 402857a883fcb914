#pragma once

#include <optional>
#include <vector>

#include "store/history/erased_keys.h"
#include "store/history/memtable.h"
#include "store/history/segment_cursor.h"

namespace weir::store {

// Rows in ascending key order. Valid until the next call to whatever gave it.
struct Slice {
  const Rows* rows = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;

  bool empty() const { return begin == end; }
};

// Reads one stream at a time through the layers of history, where a newer layer's events and
// removals hide an older one's. Reads and merges both go through it. Its memory is one chunk per
// segment, plus the stream's share of the memtables. For one thread at a time.
class LayerMerger {
 public:
  static constexpr std::size_t kMemtables = 2;

  void set_segments(const Segments& segments, bool use_cache);

  // Starts on a stream. Copies what it needs from the memtables, which are newest first and may
  // be null, and does not touch the disk.
  void open(StreamNumber stream, const KeyRange& range, Direction direction,
            const std::array<const Memtable*, kMemtables>& memtables = {});

  // Empty at the end. Going backward, each slice lies before the previous one.
  Result<Slice> next();
  // Going forward, passes over all keys below `key` without reading them.
  void skip_to(KeyView key);

  // All that the layers erase within the range. Complete after the first `next`.
  ErasedKeys erased() const;
  // The lowest stream from `from` on that any segment holds. Call `open` afterwards.
  Result<std::optional<StreamNumber>> first_stream_from(StreamNumber from);

 private:
  struct Layer {
    enum class Source { kUnopened, kUnsought, kReading, kDrained };

    std::optional<SegmentCursor> cursor;  // Absent for a memtable.
    Source source = Source::kDrained;
    ErasedKeys erased;
    Rows rows;
    std::size_t begin = 0;  // The rows not yet given out.
    std::size_t end = 0;
  };

  bool forward() const { return direction_ == Direction::kForward; }
  KeyView head(const Layer& layer) const {
    return layer.rows.key(forward() ? layer.begin : layer.end - 1);
  }
  bool comes_before(KeyView a, KeyView b) const { return forward() ? a < b : a > b; }

  Status load_erased(Layer& layer);
  Status refill(std::size_t index);
  void show_visible(std::size_t index);

  std::vector<Layer> layers_ = std::vector<Layer>(kMemtables);  // Newest first.
  StreamNumber stream_{};
  KeyRange range_;
  Direction direction_ = Direction::kForward;
  std::vector<std::uint32_t> picked_;
  Rows scratch_;
};

}  // namespace weir::store
