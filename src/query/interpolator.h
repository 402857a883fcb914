#pragma once

#include "query/axis.h"
#include "query/source.h"

namespace weir::query {

// Calculates the event at a key from those on either side. The source must outlive it.
class Interpolator {
 public:
  static Result<Interpolator> of(const Source& source);

  const Axis& axis() const { return axis_; }

  // `before` ends with the event before the key and `after` begins with the one after it; either
  // may be empty. Appends an event to `out`, or nothing where the modes give none.
  Status calculate(KeyView key, const Slice& before, const Slice& after, Rows& out);

 private:
  struct Part {
    const Field* field;
    Interpolation mode;
    std::vector<int> columns;
  };
  struct Neighbour {
    const Rows& rows;
    std::size_t row;
  };

  Interpolator(Axis axis, const Modes& modes) : axis_(axis), modes_(&modes) {}
  static void copy(const Part& part, Neighbour from, Rows& out);
  Status blend(const Part& part, Neighbour left, Neighbour right, Number passed, Number length,
               Rows& out);

  Axis axis_;
  const Modes* modes_;
  std::vector<Part> parts_;
  Scalar value_;
};

}  // namespace weir::query
