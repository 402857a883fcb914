#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/status.h"

namespace weir::access {

// Slows down guessing. After a few failures in a row, a caller gets one try every few seconds.
// Safe to call from any thread.
class LoginGuard {
 public:
  static constexpr int kFreeFailures = 10;
  static constexpr std::chrono::seconds kPause{6};

  explicit LoginGuard(const Clock& clock) : clock_(clock) {}

  // kTooOften if the caller must wait, whether or not its secret is right.
  Status admit(const std::string& caller);
  void note_failure(const std::string& caller);

 private:
  const Clock& clock_;
  std::mutex mutex_;
  std::map<std::string, Time> forgiven_at_;
};

}  // namespace weir::access
