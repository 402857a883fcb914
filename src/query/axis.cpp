#include "query/axis.h"

#include "base/text.h"

namespace weir::query {

Result<Axis> Axis::of(const Layout& layout) {
  if (std::ranges::count_if(layout.fields(), &Field::is_key) > 1) {
    return invalid("nothing can be calculated between the events of a stream with a compound key");
  }
  const Field& key = *std::ranges::find_if(layout.fields(), &Field::is_key);
  if (is_gradual(key.scalar)) return Axis(layout.key(), key);
  return invalid("nothing can be calculated between events, since the key {} is of type {}",
                 quote(key.id), type_code_name(key.scalar));
}

Result<Key> Axis::between(const KeyRange& range, std::size_t step, std::size_t steps) const {
  if (step == 0) return range.first;
  if (step == steps) return range.last;
  if (!is_real(field_->scalar) && field_->scalar != TypeCode::kChar) {
    // Whole keys are their words, give or take a constant. This is exact over any range.
    using Wide = __int128;
    const Wide distance = (Wide{range.last.word} - range.first.word) * step;
    const Wide rounded = range.first.word + (2 * distance + steps) / (2 * Wide{steps});
    return Key({static_cast<std::int64_t>(rounded)});
  }
  const Number first = position(range.first);
  const Number length = position(range.last) - first;
  if (!std::isfinite(length)) return invalid("an infinite window cannot be divided");
  KeyParts parts;
  WEIR_TRY(scalar_from_number(field_->scalar, first + length * step / steps, parts[0]));
  Key key;
  WEIR_TRY(codec_->encode(parts, key));
  // A Decimal may have more digits than this arithmetic.
  return Key(std::clamp<KeyView>(key, range.first, range.last));
}

}  // namespace weir::query
