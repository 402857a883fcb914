#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/limits.h"
#include "base/status.h"

namespace weir::link {

struct Delivery {
  std::string body;
  // Or the routing key.
  std::string topic;
  // Why it has no body that could be read.
  Status fault;
};

// One subscription on one connection. After any failure it is useless, and the broker sends again
// what was not acknowledged. It has no thread, so its owner keeps calling `receive`. For one thread
// at a time.
class Receiver {
 public:
  // `receive` stops adding at this size.
  static constexpr std::size_t kBatchBytes = 8 * limits::kMiB;

  virtual ~Receiver() = default;

  // Adds what has arrived, waiting up to `wait` for the first.
  virtual Status receive(std::vector<Delivery>& out, std::chrono::milliseconds wait) = 0;
  // All that it has given so far.
  virtual Status acknowledge() = 0;
  // Whether the broker has confirmed the subscription.
  virtual bool is_granted() const { return true; }
};

}  // namespace weir::link
