#include "query/window.h"

#include <numeric>

#include "query/interpolator.h"

namespace weir::query {

Window::Window(Source& source, WindowOptions options)
    : source_(&source), options_(std::move(options)) {
  if (options_.filter) sieve_.emplace(*options_.filter);
}

Result<Window> Window::open(Source& source, WindowOptions options) {
  for (const Bound& bound : {options.start, options.end}) {
    if (bound.boundary != Boundary::kExactOrCalculated || source.modes().is_discrete) continue;
    WEIR_TRY(Axis::of(source.layout()).with_context("the boundary ExactOrCalculated"));
  }
  Window window(source, std::move(options));
  std::optional<Key>& past = window.options_.past;
  const Bound& near = window.near_bound();
  if (near.boundary == Boundary::kInside && (!past || window.comes_after(near.key, *past))) {
    past = near.key;
  }

  KeyRange range{window.options_.start.key, window.options_.end.key};
  if (past && !window.comes_after(near.key, *past)) {
    (window.options_.reversed ? range.last : range.first) = *past;
    window.stage_ = Stage::kBody;
  }
  source.open(range, window.options_.reversed ? Direction::kBackward : Direction::kForward);
  return window;
}

// The event that a boundary adds to those stored within the window, if any.
Result<Slice> Window::added_at(const Bound& bound, SearchMode outward) {
  rows_.reset(source_->layout().shape());
  if (bound.boundary == Boundary::kOutside) {
    rows_ = WEIR_TRY(source_->find(bound.key, outward));
  } else if (bound.boundary == Boundary::kExactOrCalculated && !source_->modes().is_discrete) {
    const Rows before = WEIR_TRY(source_->find(bound.key, SearchMode::kExactOrPrevious));
    if (!before.empty() && before.key(0) == KeyView(bound.key)) return Slice();
    const Rows after = WEIR_TRY(source_->find(bound.key, SearchMode::kNext));
    WEIR_TRY(
        WEIR_TRY(Interpolator::of(*source_))
            .calculate(bound.key, {&before, 0, before.size()}, {&after, 0, after.size()}, rows_));
  }
  return Slice{&rows_, 0, rows_.size()};
}

Result<Slice> Window::next_stored() {
  const Slice slice = WEIR_TRY(source_->next());
  if (slice.empty() || !options_.reversed) return slice;
  descending_.resize(slice.end - slice.begin);
  std::iota(descending_.rbegin(), descending_.rend(), static_cast<std::uint32_t>(slice.begin));
  rows_.reset_like(*slice.rows);
  rows_.gather(*slice.rows, descending_);
  return Slice{&rows_, 0, rows_.size()};
}

// May be empty before the end.
Result<Slice> Window::next_in_bounds() {
  const auto behind = options_.reversed ? SearchMode::kNext : SearchMode::kPrevious;
  const auto beyond = options_.reversed ? SearchMode::kPrevious : SearchMode::kNext;
  Slice slice;
  if (stage_ == Stage::kLead) {
    slice = WEIR_TRY(added_at(near_bound(), behind));
    stage_ = Stage::kBody;
  } else if (stage_ == Stage::kBody) {
    slice = WEIR_TRY(next_stored());
    if (slice.empty()) stage_ = Stage::kTrail;
  } else {
    slice = WEIR_TRY(added_at(far_bound(), beyond));
    stage_ = Stage::kDone;
  }
  if (slice.empty()) return slice;

  // This also keeps keys from repeating where both ends are one, or a write comes in between.
  const KeyView final_key = slice.rows->key(slice.end - 1);
  std::optional<Key>& past = options_.past;
  while (past && !slice.empty() && !comes_after(slice.rows->key(slice.begin), *past)) ++slice.begin;
  if (slice.empty()) return slice;
  past = Key(final_key);
  if (far_bound().boundary == Boundary::kInside && final_key == KeyView(far_bound().key)) {
    --slice.end;
  }
  return slice;
}

Status Window::refill() {
  while (pending_.empty() && stage_ != Stage::kDone) {
    pending_ = WEIR_TRY(next_in_bounds());
    if (sieve_) pending_ = WEIR_TRY(sieve_->apply(pending_));
    const std::size_t skipped = std::min(options_.skip, pending_.end - pending_.begin);
    pending_.begin += skipped;
    options_.skip -= skipped;
  }
  return {};
}

Result<Slice> Window::next() {
  if (options_.count == 0) return Slice();
  WEIR_TRY(refill());
  const std::size_t size = std::min(options_.count, pending_.end - pending_.begin);
  options_.count -= size;
  pending_.begin += size;
  return Slice{pending_.rows, pending_.begin - size, pending_.begin};
}

Result<bool> Window::has_more() {
  WEIR_TRY(refill());
  return !pending_.empty();
}

Status Window::read_all(const Sink& sink) {
  for (;;) {
    const Slice slice = WEIR_TRY(next());
    if (slice.empty()) return {};
    WEIR_TRY(sink(slice));
  }
}

}  // namespace weir::query
