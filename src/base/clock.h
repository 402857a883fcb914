#pragma once

#include "base/time.h"

namespace weir {

// The time of day, which may jump. Safe to call from any thread.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Time now() const = 0;
};

class SystemClock final : public Clock {
 public:
  Time now() const override {
    return kUnixEpoch +
           std::chrono::floor<Ticks>(std::chrono::system_clock::now().time_since_epoch());
  }
};

}  // namespace weir
