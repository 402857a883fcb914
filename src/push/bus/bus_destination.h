#pragma once

#include "link/publisher.h"
#include "push/destination.h"

namespace weir::push {

struct Bus {
  std::function<Result<std::unique_ptr<link::Publisher>>(const std::stop_token&)> open;
  // Messages are grouped by this, and it is their key.
  Topic topic;
  // Then the key is instead the id of the message's stream, as it is.
  bool is_keyed_by_stream = false;
};

// A destination on Kafka or NATS, which keeps the order within each key.
DestinationPlan plan_bus(Bus bus);

// With the login and TLS.
SettingList bus_connection_settings(SettingList own);

}  // namespace weir::push
