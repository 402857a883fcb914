#include "query/modes.h"

#include "base/text.h"

namespace weir::query {

Modes Modes::of(const Type& type, const Stream* stream) {
  const Stream plain;
  if (stream == nullptr) stream = &plain;
  const Interpolation usual = stream->interpolation.value_or(type.interpolation);
  const Extrapolation sides = stream->extrapolation.value_or(type.extrapolation);
  Modes modes{.is_discrete = usual == Interpolation::kDiscrete ||
                             type.interpolation == Interpolation::kDiscrete,
              .extends_backward = sides == Extrapolation::kAll || sides == Extrapolation::kBackward,
              .extends_forward = sides == Extrapolation::kAll || sides == Extrapolation::kForward};

  for (const Property* property : all_properties(type)) {
    Interpolation mode = property->interpolation.value_or(usual);
    for (const PropertyOverride& change : stream->overrides) {
      if (same_name(change.property_id, property->id)) mode = change.interpolation.value_or(mode);
    }
    modes.properties.push_back(modes.is_discrete ? Interpolation::kDiscrete : mode);
  }
  return modes;
}

}  // namespace weir::query
