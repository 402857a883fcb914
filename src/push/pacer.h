#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace weir::push {

using Steady = std::chrono::steady_clock;

// Spreads work out to a rate, and saves up nothing while idle. For one thread at a time.
class Pacer {
 public:
  // Zero is no limit.
  explicit Pacer(std::int64_t per_second) : per_second_(static_cast<double>(per_second)) {}

  // Returns once all earlier amounts have had their time, or on `stop`.
  void take(std::size_t amount, const std::stop_token& stop) {
    if (per_second_ == 0) return;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, free_at_, [] { return false; });
    const std::chrono::duration<double> cost(static_cast<double>(amount) / per_second_);
    free_at_ = Steady::now() + std::chrono::ceil<Steady::duration>(cost);
  }

 private:
  const double per_second_;
  Steady::time_point free_at_;
};

}  // namespace weir::push
