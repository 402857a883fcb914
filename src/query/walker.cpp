#include "query/walker.h"

#include <numeric>

namespace weir::query {

Result<Walker> Walker::start(Source& source, const Key& first) {
  Walker walker(source, WEIR_TRY(Interpolator::of(source)));
  source.open({.first = first});
  return walker;
}

Result<Slice> Walker::take_before(KeyView key) {
  if (ahead_.empty() && !is_drained_) {
    ahead_ = WEIR_TRY(source_->next());
    is_drained_ = ahead_.empty();
  }
  if (ahead_.empty() || ahead_.rows->key(ahead_.begin) >= key) return Slice();
  const Slice taken{ahead_.rows, ahead_.begin, std::min(ahead_.rows->lower_bound(key), ahead_.end)};
  ahead_.begin = taken.end;
  previous_.reset_like(*taken.rows);
  previous_.append(*taken.rows, taken.end - 1, taken.end);
  knows_previous_ = true;
  return taken;
}

// Lands a little short of the key, judged by how dense the events just passed were, so that the
// one before the key is nearly always read on the way.
void Walker::leap_toward(KeyView key, const Slice& passed) {
  constexpr Number kEventsShort = 16;
  constexpr Number kEventsWorthLeaping = 4096;
  if (!ahead_.empty() || !key.text.empty() || passed.end - passed.begin < 2) return;
  const Number last = passed.rows->key(passed.end - 1).word;
  const Number spacing =
      (last - passed.rows->key(passed.begin).word) / (passed.end - passed.begin - 1);
  if (key.word - last < kEventsWorthLeaping * spacing) return;
  source_->skip_to({static_cast<std::int64_t>(key.word - kEventsShort * spacing)});
  knows_previous_ = false;
}

Result<bool> Walker::append_event_at(const Key& key, Rows& out) {
  for (;;) {
    const Slice passed = WEIR_TRY(take_before(key));
    if (passed.empty()) break;
    leap_toward(key, passed);
  }
  if (!ahead_.empty() && ahead_.rows->key(ahead_.begin) == KeyView(key)) {
    out.append(*ahead_.rows, ahead_.begin, ahead_.begin + 1);
    return true;
  }
  if (!knows_previous_) previous_ = WEIR_TRY(source_->find(key, SearchMode::kPrevious));
  knows_previous_ = true;
  WEIR_TRY(interpolator_.calculate(key, {&previous_, 0, previous_.size()}, ahead_, out));
  return false;
}

Status read_at_keys(Source& source, std::span<const Key> keys, const Sink& sink) {
  if (keys.empty()) return {};
  std::vector<std::size_t> ascending(keys.size());
  std::iota(ascending.begin(), ascending.end(), 0);
  std::ranges::sort(ascending, {}, [&](std::size_t place) { return KeyView(keys[place]); });

  Walker walker = WEIR_TRY(Walker::start(source, keys[ascending.front()]));
  Rows found(source.layout().shape());
  std::vector<Slice> results(keys.size());
  for (const std::size_t place : ascending) {
    const std::size_t begin = found.size();
    WEIR_TRY(walker.append_event_at(keys[place], found));
    results[place] = {&found, begin, found.size()};
    WEIR_TRY(check_batch_size(found.bytes()));
  }
  for (const Slice& result : results) WEIR_TRY(sink(result));
  return {};
}

Status read_evenly(Source& source, const KeyRange& range, std::size_t count, const Sink& sink) {
  constexpr std::size_t kPieceBytes = 32 * limits::kKiB;
  Walker walker = WEIR_TRY(Walker::start(source, range.first));
  Rows piece(source.layout().shape());
  for (std::size_t step = 0; step < count; ++step) {
    const Key key = WEIR_TRY(walker.axis().between(range, step, count - 1));
    WEIR_TRY(walker.append_event_at(key, piece));
    if (piece.bytes() < kPieceBytes && step + 1 < count) continue;
    WEIR_TRY(sink({&piece, 0, piece.size()}));
    piece.clear();
  }
  return {};
}

}  // namespace weir::query
