#pragma once

#include <nats/nats.h>

#include "link/nats.h"

namespace weir::link {

using NatsMessage = Owned<natsMsg, natsMsg_Destroy>;

std::string_view body_of(const NatsMessage& message);
// Empty if it has none.
std::string_view header_of(const NatsMessage& message, const char* name);

// One connection, and an inbox for replies. It never reconnects, so that nothing is sent later
// behind its owner's back. For one thread at a time.
class NatsConnection {
 public:
  static Result<NatsConnection> open(const NatsAccess& access);

  natsConnection* get() const { return connection_.get(); }
  // For the library's calls that manage streams and consumers.
  jsCtx* jetstream() const { return jetstream_.get(); }
  // Turns the result of the library's latest call on this thread into a Status.
  Status check(natsStatus result) const;
  Status failure(std::string_view reason) const;

  // The subject in the inbox for replies to the request of this number, and the reverse.
  std::string reply_subject(std::uint64_t number) const;
  std::optional<std::uint64_t> number_of(const NatsMessage& reply) const;
  // The inbox's next message. Fails if none comes within the timeout. kNotFound stands for the
  // reply that nobody listens to the subject of some request; the library does not say which.
  Result<NatsMessage> next(const std::stop_token& stop = {});

 private:
  explicit NatsConnection(const Servers& servers);
  Status connect(const NatsAccess& access);

  std::string servers_;
  std::chrono::milliseconds timeout_;
  std::string inbox_prefix_;
  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<natsSubscription, natsSubscription_Destroy> inbox_;
  Owned<jsCtx, jsCtx_Destroy> jetstream_;
};

}  // namespace weir::link
