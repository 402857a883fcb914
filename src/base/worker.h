#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "base/time.h"

namespace weir {

// A thread that repeats one step until it is destroyed. Each step says how long to pause.
// Declare it after everything that the step uses.
class Worker {
 public:
  using Step = std::function<Ticks(const std::stop_token&)>;

  // `name` shows in top and in profiles; at most 15 characters.
  Worker(const char* name, Step step);

  // Cuts the current or next pause short.
  void wake();
  // Lets several workers wind down side by side before they are destroyed.
  void request_stop() { thread_.request_stop(); }

 private:
  std::mutex mutex_;
  std::condition_variable_any signal_;
  bool woken_ = false;
  std::jthread thread_;
};

}  // namespace weir
