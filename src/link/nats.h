#pragma once

#include "link/publisher.h"
#include "link/receiver.h"
#include "link/servers.h"

// NATS JetStream.
namespace weir::link {

struct NatsAccess {
  Servers servers;
  std::string token;
  std::string credentials_file;  // A user's JWT and seed.
};

struct NatsSource {
  std::string stream;
  std::string subject;  // Empty for all of the stream.
  // Of a durable consumer, which begins with the oldest message and is this receiver's alone.
  // Without one it gets only what comes from now on, and acknowledges nothing.
  std::string consumer;
  std::int64_t prefetch = 0;
};

Status check_nats_subject(std::string_view subject, bool allows_wildcards);

// A message counts as confirmed once a stream has stored it.
Result<std::unique_ptr<Publisher>> open_nats_publisher(const NatsAccess& access);
// Gives messages in the stream's order, even those that an earlier receiver left unacknowledged.
Result<std::unique_ptr<Receiver>> open_nats_receiver(const NatsAccess& access,
                                                     const NatsSource& source);
// Succeeds too if it does not exist.
Status delete_nats_consumer(const NatsAccess& access, const NatsSource& source);

}  // namespace weir::link
