#pragma once

#include <optional>

#include "query/source.h"

namespace weir::query {

enum class Boundary { kExact, kInside, kOutside, kExactOrCalculated };

struct Bound {
  Key key;
  Boundary boundary = Boundary::kExact;
};

struct WindowOptions {
  Bound start{KeyRange().first};
  Bound end{KeyRange().last};
  // The read goes from the end to the start, and gives descending keys.
  bool reversed = false;
  // Only events past this key are given. It carries on from an earlier page.
  std::optional<Key> past;
  // These apply in this order, and to the events that the boundaries add too.
  std::optional<EventFilter> filter;
  std::size_t skip = 0;
  std::size_t count = SIZE_MAX;
};

// The events between two keys. It takes over the source's open read.
class Window {
 public:
  static Result<Window> open(Source& source, WindowOptions options);

  // In the order of the result; empty at the end.
  Result<Slice> next();
  // Once `next` has come to the end: whether the count left any event out.
  Result<bool> has_more();

  Status read_all(const Sink& sink);

 private:
  enum class Stage { kLead, kBody, kTrail, kDone };

  Window(Source& source, WindowOptions options);
  bool comes_after(KeyView a, KeyView b) const { return options_.reversed ? a < b : a > b; }
  const Bound& near_bound() const { return options_.reversed ? options_.end : options_.start; }
  const Bound& far_bound() const { return options_.reversed ? options_.start : options_.end; }

  Result<Slice> added_at(const Bound& bound, SearchMode outward);
  Result<Slice> next_stored();
  Result<Slice> next_in_bounds();
  Status refill();

  Source* source_;
  WindowOptions options_;
  std::optional<Sieve> sieve_;
  Stage stage_ = Stage::kLead;
  Rows rows_;
  std::vector<std::uint32_t> descending_;
  Slice pending_;
};

}  // namespace weir::query
