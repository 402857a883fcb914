#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/status.h"

namespace weir::link {

struct Publication {
  // What order is kept within: a NATS subject, or a Kafka key.
  std::string_view key;
  // For a broker that drops repeats.
  std::string id;
  std::string_view body;
};

// A connection to a broker that confirms each message. For one thread at a time.
class Publisher {
 public:
  virtual ~Publisher() = default;

  virtual bool is_connected() = 0;
  // Sends all at once, and returns the outcome of each; one may succeed after another has failed.
  // kInvalid and kTooLarge may be the fault of another message of the call. After any other
  // failure the message may have arrived all the same, and the publisher is useless.
  virtual std::vector<Status> publish(std::span<const Publication> messages,
                                      const std::stop_token& stop) = 0;
};

}  // namespace weir::link
