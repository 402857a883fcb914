#pragma once

#include <functional>
#include <optional>

#include "collect/opcua/channel.h"
#include "collect/opcua/login.h"
#include "collect/opcua/node_name.h"
#include "collect/source.h"

namespace weir::collect::opcua {

// A logged-in session with a server that has passed the trust list. For one thread at a time.
class Session {
 public:
  // How many nodes one call may name. They start at what the server says, and shrink as it refuses.
  struct Limits {
    std::size_t read = 0;
    std::size_t browse = 0;
    std::size_t items = 0;
    std::size_t items_per_subscription = 0;
  };

  explicit Session(Login login) : login_(std::move(login)) {}

  // Says whether it is the same session as before, and so still has its subscriptions.
  Result<bool> connect(const Site& site, const std::stop_token& stop);
  bool is_connected() const { return channel_ && channel_->is_open(); }
  void close() { channel_.reset(); }

  // These are for after a `connect` that succeeded.
  Channel& channel() { return *channel_; }
  const Namespaces& namespaces() const { return namespaces_; }
  Limits& limits() { return limits_; }

  // At most once a second, checks that the server answers and is running, and reads its namespaces.
  Status check_server(const std::stop_token& stop);
  // Says so if either side's certificate is about to expire.
  std::string expiry_warning(Time now) const;

  // Works through `count` things, as many to a call as the server takes. `call` gives the service's
  // result, and handles the reply only if that is good.
  using Batch = std::function<Result<UA_StatusCode>(std::size_t first, std::size_t count)>;
  Status in_batches(std::size_t count, std::size_t& limit, const Batch& call);

  using OnValue = std::function<void(std::size_t index, const UA_DataValue& value)>;
  Status read(std::span<UA_ReadValueId> wanted, const std::stop_token& stop,
              const OnValue& on_value);

 private:
  Status secure(const Site& site, const UA_EndpointDescription& endpoint);
  Status check_trust(const Site& site, const Certificate& server) const;
  void make_channel(const std::optional<Identity>& own, const std::optional<Identity>& user);
  Status refusal(UA_StatusCode cause);
  Status read_limits(const std::stop_token& stop);

  const Login login_;
  std::unique_ptr<Channel> channel_;
  std::string channel_terms_;  // A session can be resumed only on the same ones.
  std::optional<Certificate> own_certificate_;
  std::string own_certificate_file_;
  std::optional<Certificate> server_certificate_;
  Owned<UA_NodeId> token_;
  Namespaces namespaces_;
  Limits limits_;
  std::optional<std::chrono::steady_clock::time_point> checked_at_;
};

inline UA_ReadValueId attribute_of(UA_NodeId node, UA_UInt32 attribute = UA_ATTRIBUTEID_VALUE) {
  return {.nodeId = node, .attributeId = attribute};
}

}  // namespace weir::collect::opcua
