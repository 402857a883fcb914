#pragma once

#include <optional>

#include "store/history/segment.h"

namespace weir::store {

// How much of its history a namespace keeps. By default, all.
struct HistoryLimits {
  // A limit is kept to within one part in this many.
  static constexpr int kParts = 8;

  std::optional<Ticks> age;  // By the events' own times.
  std::optional<std::uint64_t> bytes;

  // How often events are dropped for their age.
  Ticks step() const { return age ? *age / kParts : Ticks::max(); }
  // Since the size is kept by dropping whole segments.
  std::uint64_t largest_segment() const { return bytes ? *bytes / kParts : UINT64_MAX; }
  bool operator==(const HistoryLimits&) const = default;
};

// What the limits have dropped.
struct Expired {
  std::uint64_t events = 0;
  Time newest;

  void add(const Expired& more) {
    events += more.events;
    newest = std::max(newest, more.newest);
  }
};

struct HistoryUse {
  std::uint64_t bytes = 0;
  Expired expired;
};

std::uint64_t bytes_of(const Segments& segments);

// The oldest segments are to become one, without their events before a time. It is always the
// oldest, since dropping a correction from a later one would uncover what it corrected.
struct Expiry {
  std::size_t segments = 0;
  Time before;
};

// Decides when history is past its limits.
class Limiter {
 public:
  std::optional<Expiry> plan(const Segments& segments, const HistoryLimits& limits, Time now) const;
  // `remainder` is the number of the segment that holds what had to stay.
  void note_done(const Expiry& expiry, std::uint64_t remainder);

 private:
  Time aged_to_;
  std::uint64_t remainder_ = 0;
};

}  // namespace weir::store
