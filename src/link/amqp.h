#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "base/address.h"
#include "link/link.h"
#include "link/receiver.h"

// AMQP 1.0, and what it has in common with 0-9-1.
namespace weir::link {

inline constexpr std::chrono::seconds kAmqpPatience{10};
inline constexpr std::chrono::seconds kAmqpHeartbeat{30};

struct AmqpAccess {
  Address broker;
  std::optional<std::string> username;
  std::string password;
  // Empty for the broker's default.
  std::string virtual_host;
  std::optional<TlsOptions> tls;
  // How many messages may be unacknowledged.
  std::uint16_t prefetch = 1;
};

struct AmqpSource {
  std::string address;
  // Both the container's and the link's. A durable subscription is known by it.
  std::string name;
  bool is_durable = false;
  // Fails unless the broker agrees to leave the messages for others.
  bool browses = false;
  // For a Qpid exchange. Opening fails if the broker would ignore it.
  std::string binding_key;
  // Such as "topic" or "queue".
  std::string capability;
};

// Returns once the broker has attached the link.
Result<std::unique_ptr<Receiver>> open_amqp_receiver(const AmqpAccess& access,
                                                     const AmqpSource& source,
                                                     const std::stop_token& stop);

// Has the broker forget a durable subscription, and what waits in it.
Status end_amqp_subscription(const AmqpAccess& access, const AmqpSource& source);

// From the encoded sections of a 1.0 message. Maps, lists and sequences become JSON.
Delivery decode_amqp_message(std::string_view sections);

}  // namespace weir::link
