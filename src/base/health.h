#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <string_view>

#include "base/status.h"
#include "base/time.h"

namespace weir {

enum class State {
  kStarting,
  kOk,
  kDegraded,  // Working, with a fault in some part.
  kDown,
  kInactive,
};

std::string_view state_name(State state);

struct Condition {
  State state = State::kStarting;
  std::string message;
  bool operator==(const Condition&) const = default;
};

// The condition of something that runs by itself. Tells the operator when it changes.
// Safe to call from any thread.
class Health {
 public:
  explicit Health(std::string subject, Condition initial = {})
      : subject_(std::move(subject)), condition_(std::move(initial)) {}

  void set(Condition condition);
  Condition get() const;

 private:
  const std::string subject_;
  mutable std::mutex mutex_;
  Condition condition_;
};

// Pauses between attempts that double up to a limit.
class Backoff {
 public:
  Backoff(Ticks first, Ticks longest) : first_(first), longest_(std::max(first, longest)) {}

  Ticks next() { return pause_ = std::clamp(2 * pause_, first_, longest_); }
  void reset() { pause_ = {}; }

 private:
  Ticks first_;
  Ticks longest_;
  Ticks pause_{};
};

}  // namespace weir
