#include "query/join.h"

#include <deque>

#include "query/walker.h"

namespace weir::query {
namespace {

// One stream's place in a join. It must stay where it is made.
class Strand {
 public:
  Status open(JoinedStream& stream, JoinMode mode) {
    if (mode == JoinMode::kInterpolated) {
      stream.source.ignore_stream_modes();
      WEIR_TRY(Axis::of(stream.source.layout()));
      gap_source_ = stream.source;
      if (stream.window.filter) gap_source_->keep_only(*stream.window.filter);
      gap_.reset(stream.source.layout().shape());
    }
    window_ = WEIR_TRY(Window::open(stream.source, stream.window));
    ahead_ = WEIR_TRY(window_->next());
    return {};
  }

  bool is_drained() const { return ahead_.empty(); }
  KeyView head() const { return ahead_.rows->key(ahead_.begin); }
  bool is_at(KeyView key) const { return !is_drained() && head() == key; }
  Slice event() const { return {ahead_.rows, ahead_.begin, ahead_.begin + 1}; }

  Status advance() {
    if (++ahead_.begin == ahead_.end) ahead_ = WEIR_TRY(window_->next());
    return {};
  }

  // Its neighbours may lie outside the window, so it has a read of its own.
  Result<Slice> calculate(const Key& key) {
    if (!walker_) walker_ = WEIR_TRY(Walker::start(*gap_source_, key));
    gap_.clear();
    WEIR_TRY(walker_->append_event_at(key, gap_));
    return Slice{&gap_, 0, gap_.size()};
  }

 private:
  std::optional<Window> window_;
  Slice ahead_;
  std::optional<Source> gap_source_;
  std::optional<Walker> walker_;
  Rows gap_;
};

// False once the join can give no more.
bool find_next_key(const std::deque<Strand>& strands, JoinMode mode, Key& key) {
  std::optional<KeyView> lowest;
  for (const Strand& strand : strands) {
    if (strand.is_drained() && mode == JoinMode::kInner) return false;
    if (!strand.is_drained() && (!lowest || strand.head() < *lowest)) lowest = strand.head();
  }
  if (!lowest) return false;
  key.word = lowest->word;
  key.text = lowest->text;
  return true;
}

}  // namespace

Status read_join(std::span<JoinedStream> streams, JoinMode mode, std::size_t count,
                 const JoinSink& sink) {
  std::deque<Strand> strands;
  for (JoinedStream& stream : streams) WEIR_TRY(strands.emplace_back().open(stream, mode));

  std::vector<Slice> events;
  for (Key key; count > 0 && find_next_key(strands, mode, key);) {
    events.clear();
    for (Strand& strand : strands) {
      if (strand.is_at(key)) {
        events.push_back(strand.event());
      } else if (mode == JoinMode::kOuter) {
        events.emplace_back();
      } else if (mode == JoinMode::kInterpolated) {
        events.push_back(WEIR_TRY(strand.calculate(key)));
      }
    }
    if (is_merge(mode)) events = {mode == JoinMode::kMergeLeft ? events.front() : events.back()};
    if (is_merge(mode) || events.size() == strands.size()) {
      WEIR_TRY(sink(events));
      --count;
    }
    for (Strand& strand : strands) {
      if (strand.is_at(key)) WEIR_TRY(strand.advance());
    }
  }
  return {};
}

}  // namespace weir::query
