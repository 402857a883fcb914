#include "base/worker.h"

#include <pthread.h>

namespace weir {

Worker::Worker(const char* name, Step step)
    : thread_([this, name, step = std::move(step)](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), name);
        while (!stop.stop_requested()) {
          const Ticks pause = step(stop);
          std::unique_lock lock(mutex_);
          signal_.wait_for(lock, stop, pause, [this] { return woken_; });
          woken_ = false;
        }
      }) {}

void Worker::wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  signal_.notify_one();
}

}  // namespace weir
