#pragma once

#include <open62541/client.h>

#include <chrono>
#include <deque>
#include <memory>
#include <stop_token>

#include "base/status.h"
#include "base/time.h"
#include "collect/opcua/ua.h"

namespace weir::collect::opcua {

// The library's client, driven so that it never blocks past a stop, never reconnects by itself, and
// only ever dials the configured address. For one thread at a time.
class Channel {
 public:
  Channel(std::string url, Ticks timeout);
  Channel(const Channel&) = delete;
  // Closes the session, since controllers have few.
  ~Channel();

  UA_Client* client() { return client_; }
  UA_ClientConfig& config() { return *UA_Client_getConfig(client_); }

  // Activates the session from before if there was one and the server still has it.
  UA_StatusCode open(const UA_EndpointDescription& endpoint, const std::stop_token& stop);
  bool is_open() const;
  // Closes the connection but not the session, and gives the error to report.
  Status drop(std::string_view doing, UA_StatusCode cause);

  // Drops the connection unless there is a reply. That may still hold a fault in its header.
  // Without a session, kStale means that the channel was closed and is worth opening again.
  template <typename Response, typename Request>
  Result<Owned<Response>> call(Request request, const std::stop_token& stop) {
    Owned<Response> response;
    WEIR_TRY(exchange(&request, type_of<Request>(), &*response, type_of<Response>(), stop));
    return response;
  }

  // Replies to these come whenever the server has something to say, and wait in `published`.
  Status publish(UA_PublishRequest request);
  std::size_t unanswered_publishes() const { return unanswered_publishes_; }
  Status await_published(Ticks patience, const std::stop_token& stop);
  std::deque<Owned<UA_PublishResponse>> published;

 private:
  Status exchange(const void* request, const UA_DataType* request_type, void* response,
                  const UA_DataType* response_type, const std::stop_token& stop);
  // BadTimeout if `patience` runs out first, and BadShutdown on `stop`.
  template <typename Condition>
  UA_StatusCode run_until(const Condition& condition, Ticks patience, const std::stop_token& stop);

  const std::string url_;
  const Ticks timeout_;
  UA_Logger silence_;
  UA_Client* client_;
  std::size_t unanswered_publishes_ = 0;
};

// In users' words where there are any, and otherwise its name.
std::string explain(UA_StatusCode cause);

}  // namespace weir::collect::opcua
