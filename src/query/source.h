#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/conversion.h"
#include "model/filter.h"
#include "query/modes.h"
#include "store/history/history_reader.h"

namespace weir::query {

using store::Direction;
using store::Slice;

// Takes a result piece by piece. A failure ends the read.
using Sink = std::function<Status(const Slice&)>;

enum class SearchMode { kExact, kExactOrNext, kNext, kExactOrPrevious, kPrevious };

// Copies the rows of a slice that pass a filter.
class Sieve {
 public:
  explicit Sieve(EventFilter filter) : filter_(std::move(filter)) {}
  // Valid until the next call, and as long as `slice` is.
  Result<Slice> apply(const Slice& slice);

 private:
  EventFilter filter_;
  std::vector<std::uint32_t> picked_;
  Rows passed_;
};

// The stored events of one stream as a read sees them: through a view, in other units and
// filtered, in that order. A copy made before `open` reads on its own, on the same thread.
class Source {
 public:
  Source(store::HistoryReader history, store::StreamHandle stream);

  // From here on the events have the target type, and its modes alone.
  Status apply_view(const StreamView& view, store::TypeHandle target);
  // `wanted` names properties, and the unit that each is to have.
  Status convert_units(std::span<const PropertyOverride> wanted);
  // From here on the stream seems to hold only the events that pass.
  void keep_only(EventFilter filter) { sieve_.emplace(std::move(filter)); }
  void ignore_stream_modes() { modes_ = Modes::of(*type_->definition, nullptr); }

  const store::StoredStream& stream() const { return *stream_; }
  const Layout& layout() const { return *type_->layout; }
  const Modes& modes() const { return modes_; }

  void open(const KeyRange& range, Direction direction = Direction::kForward);
  // Empty at the end. Going backward, each slice lies before the previous one.
  Result<Slice> next();
  void skip_to(KeyView key) { history_.skip_to(key); }

  // These give one row or none, and leave an open read as it is.
  Result<Rows> find(const Key& key, SearchMode mode) const;
  Result<Rows> first() const { return find(KeyRange().first, SearchMode::kExactOrNext); }
  Result<Rows> last() const;

 private:
  struct Stage {
    Conversion conversion;
    Rows rows;
  };

  Source unopened() const;
  Result<Slice> prepare(Slice slice);

  store::HistoryReader history_;
  store::HistoryReader idle_history_;
  store::StreamHandle stream_;
  store::TypeHandle type_;
  Modes modes_;
  std::vector<std::string> units_;  // Of each property.
  std::vector<Stage> stages_;
  std::optional<Sieve> sieve_;
};

}  // namespace weir::query
