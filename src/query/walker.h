#pragma once

#include "query/interpolator.h"

namespace weir::query {

// Goes forward through a stream, and gives the event at any key on the way, stored or calculated.
// Keys must not go back. It takes over the source's open read.
class Walker {
 public:
  static Result<Walker> start(Source& source, const Key& first);

  const Axis& axis() const { return interpolator_.axis(); }

  // The next run of stored events before `key`; empty once there are no more.
  Result<Slice> take_before(KeyView key);
  // Passes all events before `key`, reading as few as it can, and appends the one at it to `out`,
  // if the modes give one. Returns whether that is a stored one.
  Result<bool> append_event_at(const Key& key, Rows& out);

 private:
  Walker(Source& source, Interpolator interpolator)
      : source_(&source), interpolator_(std::move(interpolator)) {}
  void leap_toward(KeyView key, const Slice& passed);

  Source* source_;
  Interpolator interpolator_;
  Rows previous_;
  bool knows_previous_ = false;
  Slice ahead_;
  bool is_drained_ = false;
};

// The events at the given keys, in their order. Keys at which there is none are passed over.
Status read_at_keys(Source& source, std::span<const Key> keys, const Sink& sink);
// The events at `count` evenly spaced keys, the range's ends included.
Status read_evenly(Source& source, const KeyRange& range, std::size_t count, const Sink& sink);

}  // namespace weir::query
