#include "collect/opcua/channel.h"

#include <open62541/client_config_default.h>

#include <cstring>

#include "collect/opcua/data_value.h"

namespace weir::collect::opcua {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;
using std::chrono::steady_clock;

// The library cannot be woken, so this is how long a stop may go unnoticed.
constexpr milliseconds kLongestWait = 50ms;
constexpr UA_UInt32 kCloseTimeoutMs = 1000;
// Far above the time between keep-alives, since the library closes a channel on a late reply.
constexpr UA_UInt32 kPublishTimeoutMs = 24 * 3600 * 1000;

struct Awaited {
  void* response;
  const UA_DataType* type;
  bool has_come = false;
};

}  // namespace

std::string explain(UA_StatusCode cause) {
  switch (cause) {
    case UA_STATUSCODE_BADTIMEOUT:
      return "it timed out";
    case UA_STATUSCODE_BADCONNECTIONREJECTED:
      return "the connection was refused or has no route";
    case UA_STATUSCODE_BADNOTCONNECTED:
    case UA_STATUSCODE_BADCONNECTIONCLOSED:
    case UA_STATUSCODE_BADSECURECHANNELCLOSED:
      return "the connection was closed, or could not be made";
    default:
      return status_text(cause);
  }
}

Channel::Channel(std::string url, Ticks timeout)
    : url_(std::move(url)),
      timeout_(timeout),
      silence_{.log = [](void*, UA_LogLevel, UA_LogCategory, const char*, va_list) {}} {
  UA_ClientConfig config{};
  config.logging = &silence_;
  config.timeout = static_cast<UA_UInt32>(std::chrono::ceil<milliseconds>(timeout).count());
  config.endpointUrl = UA_String_fromChars(url_.c_str());
  config.noReconnect = true;
  WEIR_CHECK(UA_ClientConfig_setDefault(&config) == UA_STATUSCODE_GOOD);
  client_ = UA_Client_newWithConfig(&config);
}

Channel::~Channel() {
  config().timeout = kCloseTimeoutMs;
  UA_Client_delete(client_);
}

bool Channel::is_open() const {
  UA_SecureChannelState channel{};
  UA_SessionState session{};
  UA_StatusCode status{};
  UA_Client_getState(client_, &channel, &session, &status);
  return status == UA_STATUSCODE_GOOD && channel == UA_SECURECHANNELSTATE_OPEN &&
         (session == UA_SESSIONSTATE_ACTIVATED || UA_Client_getConfig(client_)->noSession);
}

template <typename Condition>
UA_StatusCode Channel::run_until(const Condition& condition, Ticks patience,
                                 const std::stop_token& stop) {
  const auto deadline = steady_clock::now() + patience;
  for (auto left = std::chrono::ceil<milliseconds>(patience); !condition();
       left = std::chrono::ceil<milliseconds>(deadline - steady_clock::now())) {
    if (stop.stop_requested()) return UA_STATUSCODE_BADSHUTDOWN;
    if (left < 0ms) return UA_STATUSCODE_BADTIMEOUT;
    const auto wait = static_cast<UA_UInt32>(std::min(left, kLongestWait).count());
    const UA_StatusCode status = UA_Client_run_iterate(client_, wait);
    if (is_bad(status)) return status;
  }
  return UA_STATUSCODE_GOOD;
}

UA_StatusCode Channel::open(const UA_EndpointDescription& endpoint, const std::stop_token& stop) {
  UA_EndpointDescription dialled = endpoint;
  dialled.endpointUrl = borrow(url_);
  UA_clear(&config().endpoint, type_of<UA_EndpointDescription>());
  UA_copy(&dialled, &config().endpoint, type_of<UA_EndpointDescription>());
  config().noNewSession = false;
  UA_StatusCode status = UA_STATUSCODE_BADNOTCONNECTED;
  // The library starts over once if the server calls itself by another address.
  for (int attempt = 0; attempt < 2 && status == UA_STATUSCODE_BADNOTCONNECTED; ++attempt) {
    status = __UA_Client_connect(client_, true);
    if (!is_bad(status)) status = run_until([this] { return is_open(); }, timeout_, stop);
  }
  config().noNewSession = true;
  published.clear();
  return status;
}

Status Channel::drop(std::string_view doing, UA_StatusCode cause) {
  // On a stop the channel stays, for the session to be closed through it.
  if (cause != UA_STATUSCODE_BADSHUTDOWN) UA_Client_disconnectSecureChannel(client_);
  return error(Code::kUnavailable, "cannot {} {}: {}", doing, url_, explain(cause));
}

Status Channel::exchange(const void* request, const UA_DataType* request_type, void* response,
                         const UA_DataType* response_type, const std::stop_token& stop) {
  const auto take = [](UA_Client*, void* context, UA_UInt32, void* reply) {
    Awaited& awaited = *static_cast<Awaited*>(context);
    std::memcpy(awaited.response, reply, awaited.type->memSize);
    UA_init(reply, awaited.type);
    awaited.has_come = true;
  };
  Awaited awaited{response, response_type};
  UA_UInt32 id = 0;
  UA_StatusCode status =
      __UA_Client_AsyncService(client_, request, request_type, take, response_type, &awaited, &id);
  if (!is_bad(status)) status = run_until([&] { return awaited.has_come; }, timeout_, stop);
  if (!awaited.has_come) UA_Client_modifyAsyncCallback(client_, id, nullptr, nullptr);
  const UA_StatusCode fault = static_cast<UA_ResponseHeader*>(response)->serviceResult;
  if (!is_bad(status) && (fault == UA_STATUSCODE_BADTIMEOUT || (is_bad(fault) && !is_open()))) {
    status = fault;
  }
  if (status == UA_STATUSCODE_BADNOTCONNECTED && config().noSession) {
    return error(Code::kStale, "cannot connect to {}: {}", url_, explain(status));
  }
  return is_bad(status) ? drop("read from", status) : Status();
}

Status Channel::publish(UA_PublishRequest request) {
  const auto take = [](UA_Client*, void* context, UA_UInt32, void* reply) {
    auto& self = *static_cast<Channel*>(context);
    --self.unanswered_publishes_;
    self.published.push_back(
        Owned<UA_PublishResponse>::take(*static_cast<UA_PublishResponse*>(reply)));
  };
  request.requestHeader.timeoutHint = kPublishTimeoutMs;
  const UA_StatusCode status =
      __UA_Client_AsyncService(client_, &request, type_of<UA_PublishRequest>(), take,
                               type_of<UA_PublishResponse>(), this, nullptr);
  if (is_bad(status)) return drop("read from", status);
  ++unanswered_publishes_;
  return {};
}

Status Channel::await_published(Ticks patience, const std::stop_token& stop) {
  const UA_StatusCode status = run_until([this] { return !published.empty(); }, patience, stop);
  if (is_open()) return {};
  return drop("read from", is_bad(status) ? status : UA_STATUSCODE_BADCONNECTIONCLOSED);
}

}  // namespace weir::collect::opcua
