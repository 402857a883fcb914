#pragma once

#include <vector>

#include "model/stream.h"

namespace weir::query {

// How a stream behaves where it has no event.
struct Modes {
  // The most specific wins: the stream's override of a property, the property, the stream, the
  // type. `stream` is null where only the type's modes count.
  static Modes of(const Type& type, const Stream* stream);

  bool is_discrete = false;  // No event is ever calculated.
  bool extends_backward = true;
  bool extends_forward = true;
  std::vector<Interpolation> properties;  // In the type's order.
};

}  // namespace weir::query
