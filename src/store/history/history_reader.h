#pragma once

#include "store/catalog/definitions.h"
#include "store/history/history.h"
#include "store/history/layer_merger.h"

namespace weir::store {

// Reads streams one after another, fastest in order of number. Each stream is read as it stood
// when it was opened, and holds up no writer. For one thread at a time, which must not hold a
// view of the catalog.
class HistoryReader {
 public:
  explicit HistoryReader(const History& history) : history_(&history) {}

  void open(const StoredStream& stream, const KeyRange& range = {},
            Direction direction = Direction::kForward);
  Result<Slice> next() { return merger_.next(); }
  void skip_to(KeyView key) { merger_.skip_to(key); }

  // One row, or none for an empty stream. These end any read that was open.
  Result<Slice> first(const StoredStream& stream);
  Result<Slice> last(const StoredStream& stream);

 private:
  void open_locked(const StoredStream& stream, const KeyRange& range, Direction direction);

  const History* history_;
  std::shared_ptr<const Segments> segments_;
  LayerMerger merger_;
  Rows last_;
};

}  // namespace weir::store
