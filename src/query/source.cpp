#include "query/source.h"

#include "base/text.h"

namespace weir::query {
namespace {

Rows copy_of_row(const Slice& slice, std::size_t row) {
  Rows copy;
  copy.reset_like(*slice.rows);
  copy.append(*slice.rows, row, row + 1);
  return copy;
}

}  // namespace

Result<Slice> Sieve::apply(const Slice& slice) {
  if (slice.empty()) return slice;
  WEIR_TRY(filter_.select(*slice.rows, slice.begin, slice.end, picked_));
  if (picked_.size() == slice.end - slice.begin) return slice;
  passed_.reset_like(*slice.rows);
  passed_.gather(*slice.rows, picked_);
  return Slice{&passed_, 0, passed_.size()};
}

Source::Source(store::HistoryReader history, store::StreamHandle stream)
    : history_(history),
      idle_history_(std::move(history)),
      stream_(std::move(stream)),
      type_(stream_->type),
      modes_(Modes::of(*type_->definition, &stream_->definition)) {
  for (const Property* property : all_properties(*type_->definition)) {
    units_.push_back(property->uom);
    for (const PropertyOverride& change : stream_->definition.overrides) {
      if (!change.uom.empty() && same_name(change.property_id, property->id)) {
        units_.back() = change.uom;
      }
    }
  }
}

Status Source::apply_view(const StreamView& view, store::TypeHandle target) {
  if (!same_name(view.source_type_id, type_->definition->id)) {
    return invalid("stream view {} reads type {}, but stream {} has type {}", quote(view.id),
                   quote(view.source_type_id), quote(stream_->id()), quote(type_->definition->id));
  }
  if (!target->layout) return invalid("type {} has no key", quote(target->definition->id));
  const ViewMap map = WEIR_TRY(map_view(view, *type_->definition, *target->definition));
  stages_.push_back({WEIR_TRY(Conversion::of_view(map, layout(), *target->layout)),
                     Rows(target->layout->shape())});

  // A view changes no value's unit, whatever its target type says.
  std::vector<std::string> units;
  for (const Property* property : all_properties(*target->definition)) {
    const std::size_t source =
        std::ranges::find(map.entries, property, &ViewMap::Entry::target) - map.entries.begin();
    const bool is_known = source < units_.size() && !units_[source].empty();
    units.push_back(is_known ? units_[source] : property->uom);
  }
  units_ = std::move(units);
  type_ = std::move(target);
  ignore_stream_modes();
  return {};
}

Status Source::convert_units(std::span<const PropertyOverride> wanted) {
  std::vector<Conversion::UnitChange> changes;
  for (const PropertyOverride& change : wanted) {
    const Field* field = layout().find(change.property_id);
    changes.push_back({change.property_id,
                       field == nullptr ? "" : units_[field - layout().fields().data()],
                       change.uom});
  }
  stages_.push_back({WEIR_TRY(Conversion::of_units(layout(), changes)), Rows(layout().shape())});
  return {};
}

void Source::open(const KeyRange& range, Direction direction) {
  history_.open(*stream_, range, direction);
}

Result<Slice> Source::prepare(Slice slice) {
  for (auto& [conversion, rows] : stages_) {
    rows.clear();
    WEIR_TRY(conversion.apply(*slice.rows, slice.begin, slice.end, rows)
                 .with_parameter("StreamId", stream_->id()));
    slice = {&rows, 0, rows.size()};
  }
  return sieve_ ? sieve_->apply(slice) : slice;
}

Result<Slice> Source::next() {
  for (;;) {
    const Slice stored = WEIR_TRY(history_.next());
    if (stored.empty()) return stored;
    const Slice slice = WEIR_TRY(prepare(stored));
    if (!slice.empty()) return slice;
  }
}

Source Source::unopened() const {
  Source other(idle_history_, stream_);
  other.type_ = type_;
  other.stages_ = stages_;
  other.sieve_ = sieve_;
  return other;
}

Result<Rows> Source::find(const Key& key, SearchMode mode) const {
  const bool backward = mode >= SearchMode::kExactOrPrevious;
  const bool may_be_exact = mode != SearchMode::kNext && mode != SearchMode::kPrevious;
  KeyRange range{key, key};
  if (backward) range.first = KeyRange().first;
  if (!backward && mode != SearchMode::kExact) range.last = KeyRange().last;

  Source probe = unopened();
  probe.open(range, backward ? Direction::kBackward : Direction::kForward);
  // Row by row, since one that is not asked for must not fail the conversion.
  for (;;) {
    const Slice stored = WEIR_TRY(probe.history_.next());
    if (stored.empty()) return Rows(layout().shape());
    for (std::size_t passed = 0; passed < stored.end - stored.begin; ++passed) {
      const std::size_t row = backward ? stored.end - 1 - passed : stored.begin + passed;
      if (!may_be_exact && stored.rows->key(row) == KeyView(key)) continue;
      const Slice found = WEIR_TRY(probe.prepare({stored.rows, row, row + 1}));
      if (!found.empty()) return copy_of_row(found, found.begin);
    }
  }
}

Result<Rows> Source::last() const {
  if (sieve_) return find(KeyRange().last, SearchMode::kExactOrPrevious);
  Source probe = unopened();
  const Slice stored = WEIR_TRY(probe.history_.last(*stream_));
  if (stored.empty()) return Rows(layout().shape());
  const Slice found = WEIR_TRY(probe.prepare(stored));
  return copy_of_row(found, found.begin);
}

}  // namespace weir::query
