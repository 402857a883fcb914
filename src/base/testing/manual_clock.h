#pragma once

#include <atomic>

#include "base/clock.h"

namespace weir {

// A clock that moves only when the test moves it.
class ManualClock final : public Clock {
 public:
  Time now() const override { return time_at(ticks_); }
  void advance(Ticks distance) { ticks_ += distance.count(); }

 private:
  std::atomic<std::int64_t> ticks_ = ticks_of(parse_time("2026-03-01T08:00:00Z")->utc);
};

}  // namespace weir
