#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace weir::store {

// While it exists, the log keeps every record after its sequence, however old.
class LogHold {
 public:
  explicit LogHold(std::uint64_t after) : after_(after) {}
  void advance(std::uint64_t after) { after_ = after; }
  std::uint64_t after() const { return after_; }

 private:
  std::atomic<std::uint64_t> after_;
};

// Safe to call from any thread.
class LogHolds {
 public:
  std::shared_ptr<LogHold> add(std::uint64_t after) {
    auto hold = std::make_shared<LogHold>(after);
    const std::lock_guard lock(mutex_);
    holds_.push_back(hold);
    return hold;
  }

  // The lowest sequence of any hold, or `otherwise` if that is lower.
  std::uint64_t lowest(std::uint64_t otherwise) {
    const std::lock_guard lock(mutex_);
    std::erase_if(holds_, [&](const std::weak_ptr<LogHold>& weak) {
      const auto hold = weak.lock();
      if (hold) otherwise = std::min(otherwise, hold->after());
      return !hold;
    });
    return otherwise;
  }

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<LogHold>> holds_;
};

}  // namespace weir::store
