#include "link/mqtt.h"

#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/select.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace weir::link {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto kConnectPatience = 10s;
// On shutdown, how long a message in flight may still be confirmed, so that it is not resent.
constexpr auto kStopPatience = 1s;
constexpr int kLoopMilliseconds = 100;

MqttConnection& connection_of(void* self) { return *static_cast<MqttConnection*>(self); }
const char* text_or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

Status check_mqtt_topic(std::string_view topic) {
  const std::string text(topic);
  if (!text.empty() &&
      mosquitto_validate_utf8(text.c_str(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS &&
      mosquitto_pub_topic_check(text.c_str()) == MOSQ_ERR_SUCCESS) {
    return {};
  }
  return invalid("a topic to publish to cannot be empty, or hold +, # or control characters");
}

Status check_mqtt_filter(const std::string& filter) {
  if (!filter.empty() &&
      mosquitto_validate_utf8(filter.c_str(), static_cast<int>(filter.size())) ==
          MOSQ_ERR_SUCCESS &&
      mosquitto_sub_topic_check(filter.c_str()) == MOSQ_ERR_SUCCESS) {
    return {};
  }
  return invalid("a topic cannot be empty; + stands for a whole level, and # for the last ones");
}

bool matches_mqtt_filter(const std::string& filter, const std::string& topic) {
  bool matches = false;
  mosquitto_topic_matches_sub(filter.c_str(), topic.c_str(), &matches);
  return matches;
}

MqttConnection::MqttConnection(MqttOptions options)
    : options_(std::move(options)), broker_(options_.broker.text()) {
  static const int initialised = mosquitto_lib_init();
  WEIR_CHECK(initialised == MOSQ_ERR_SUCCESS);
  client_ = mosquitto_new(options_.client_id.c_str(), !options_.is_persistent, this);
}

MqttConnection::~MqttConnection() {
  if (client_ != nullptr) mosquitto_disconnect(client_);
  mosquitto_destroy(client_);
}

Result<std::unique_ptr<MqttConnection>> MqttConnection::open(MqttOptions options,
                                                             const std::stop_token& stop) {
  for (;;) {
    std::unique_ptr<MqttConnection> connection(new MqttConnection(options));
    const Status status = connection->connect(
        options.version == MqttVersion::k311 ? MQTT_PROTOCOL_V311 : MQTT_PROTOCOL_V5, stop);
    if (status.ok()) return connection;
    if (options.version != MqttVersion::kEither || !connection->version_in_doubt_) return status;
    options.version = MqttVersion::k311;
  }
}

void MqttConnection::set_callbacks() {
  mosquitto_connect_with_flags_callback_set(client_,
                                            [](mosquitto*, void* self, int reason, int flags) {
                                              connection_of(self).answer_ = reason;
                                              connection_of(self).had_session_ = (flags & 1) != 0;
                                            });
  mosquitto_subscribe_callback_set(
      client_, [](mosquitto*, void* self, int /*id*/, int count, const int* granted) {
        connection_of(self).answer_ =
            count > 0 ? *std::max_element(granted, granted + count) : int{MQTT_RC_UNSPECIFIED};
      });
  mosquitto_publish_v5_callback_set(
      client_, [](mosquitto*, void* self, int id, int reason, const mosquitto_property*) {
        std::vector<InFlight>& in_flight = connection_of(self).in_flight_;
        const auto found = std::ranges::find(in_flight, id, &InFlight::id);
        if (found != in_flight.end()) found->reason = reason;
      });
  mosquitto_disconnect_callback_set(client_, [](mosquitto*, void* self, int reason) {
    if (reason >= MQTT_RC_UNSPECIFIED) connection_of(self).parting_reason_ = reason;
  });
  mosquitto_message_callback_set(
      client_, [](mosquitto*, void* self, const mosquitto_message* message) {
        MqttConnection& connection = connection_of(self);
        connection.holds_messages_ = true;
        connection.is_retained_again_ =
            message->retain && connection.had_session_ && !connection.is_v5_;
        const auto& on_message = connection.options_.on_message;
        if (on_message)
          on_message(message->topic, {static_cast<const char*>(message->payload),
                                      static_cast<std::size_t>(message->payloadlen)});
      });
  if (!options_.tls) return;
  // The library gives the cause of a failure of TLS in no other way.
  mosquitto_log_callback_set(client_, [](mosquitto*, void* self, int level, const char* text) {
    std::string& first = connection_of(self).library_error_;
    if (level == MOSQ_LOG_ERR && first.empty()) first = text;
  });
}

Status MqttConnection::set_tls() {
  const TlsOptions& tls = *options_.tls;
  // Without this, a key that has a passphrase would ask for it on the terminal.
  const auto no_passphrase = [](char*, int, int, void*) { return 0; };
  if (tls.ca_file.empty()) mosquitto_int_option(client_, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
  // The library takes a client certificate only beside some source of authorities.
  const char* no_authorities = tls.ca_file.empty() ? "/dev/null" : nullptr;
  if (mosquitto_tls_set(client_, text_or_null(tls.ca_file), no_authorities,
                        text_or_null(tls.certificate_file), text_or_null(tls.key_file),
                        no_passphrase) != MOSQ_ERR_SUCCESS) {
    return error(Code::kUnavailable,
                 "a certificate or key file for the broker at {} cannot be read", broker_);
  }
  if (!tls.verify) {
    mosquitto_tls_opts_set(client_, 0, nullptr, nullptr);
    mosquitto_tls_insecure_set(client_, true);
  }
  if (!options_.alpn.empty())
    mosquitto_string_option(client_, MOSQ_OPT_TLS_ALPN, options_.alpn.c_str());
  return {};
}

Status MqttConnection::connect(int version, const std::stop_token& stop) {
  is_v5_ = version == MQTT_PROTOCOL_V5;
  if (client_ == nullptr) return {Code::kUnavailable, "the MQTT client id is not valid text"};
  mosquitto_int_option(client_, MOSQ_OPT_PROTOCOL_VERSION, version);
  mosquitto_int_option(client_, MOSQ_OPT_TCP_NODELAY, 1);
  set_callbacks();
  if (options_.tls) WEIR_TRY(set_tls());
  if (options_.username) {
    WEIR_TRY(
        check(mosquitto_username_pw_set(client_, options_.username->c_str(),
                                        options_.password ? options_.password->c_str() : nullptr)));
  }
  if (options_.will) {
    const MqttMessage will = options_.will();
    WEIR_TRY(
        check(mosquitto_will_set(client_, will.topic.c_str(), static_cast<int>(will.payload.size()),
                                 will.payload.data(), will.qos, will.retain)));
  }
  if (options_.prefetch > 0) {
    // The library acknowledges a message as it reads it, but in this mode only queues that packet.
    mosquitto_threaded_set(client_, true);
    mosquitto_int_option(client_, MOSQ_OPT_RECEIVE_MAXIMUM, options_.prefetch);
  }
  if (options_.is_persistent && version == MQTT_PROTOCOL_V5) {
    // Only the blocking call takes properties. Without a host, it keeps them and does no more.
    mosquitto_property* properties = nullptr;
    mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, UINT32_MAX);
    mosquitto_connect_bind_v5(client_, nullptr, 0, 0, nullptr, properties);
    mosquitto_property_free_all(&properties);
  }
  WEIR_TRY(
      check(mosquitto_connect_async(client_, options_.broker.host.c_str(), options_.broker.port,
                                    static_cast<int>(options_.keep_alive.count()))));

  // The library waits with select, which cannot take a higher descriptor.
  if (mosquitto_socket(client_) >= FD_SETSIZE) {
    return error(Code::kUnavailable, "no connection to the broker at {}: too many open files",
                 broker_);
  }

  const auto started = steady_clock::now();
  const Status answered = await([&] { return answer_.has_value(); }, kConnectPatience, stop);
  if (answer_ == 0) return {};
  // An older broker says so, or just hangs up.
  version_in_doubt_ =
      answer_ ? answer_ == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION
              : !stop.stop_requested() && steady_clock::now() - started < kConnectPatience;
  WEIR_TRY(answered);
  constexpr std::array<int, 4> kLoginRefusals{
      CONNACK_REFUSED_BAD_USERNAME_PASSWORD, CONNACK_REFUSED_NOT_AUTHORIZED,
      MQTT_RC_BAD_USERNAME_OR_PASSWORD, MQTT_RC_NOT_AUTHORIZED};
  const bool is_login = std::ranges::count(kLoginRefusals, *answer_) > 0;
  return error(is_login ? Code::kUnauthenticated : Code::kUnavailable,
               "the broker at {} refused the {}: {}", broker_,
               is_login ? "credentials" : "connection",
               version == MQTT_PROTOCOL_V5 ? mosquitto_reason_string(*answer_)
                                           : mosquitto_connack_string(*answer_));
}

Status MqttConnection::publish(const MqttMessage& message) {
  WEIR_TRY(check_mqtt_topic(message.topic));
  // In place first, since at QoS 0 the callback comes before the call returns.
  const int result =
      mosquitto_publish(client_, &in_flight_.emplace_back().id, message.topic.c_str(),
                        static_cast<int>(message.payload.size()), message.payload.data(),
                        message.qos, message.retain);
  if (result == MOSQ_ERR_SUCCESS) return {};
  in_flight_.pop_back();
  if (result == MOSQ_ERR_OVERSIZE_PACKET) return refusal(MQTT_RC_PACKET_TOO_LARGE);
  return as_hang_up(check(result));
}

Status MqttConnection::confirm(std::size_t& accepted, const std::stop_token& stop) {
  accepted = 0;
  Status status;
  while (status.ok() && accepted < in_flight_.size()) {
    const std::optional<int>& reason = in_flight_[accepted].reason;
    status = await([&] { return reason.has_value(); }, 2 * options_.keep_alive, stop);
    if (reason >= MQTT_RC_UNSPECIFIED) status = refusal(*reason);
    if (status.ok()) ++accepted;
  }
  in_flight_.clear();
  return status;
}

Status MqttConnection::subscribe(const std::string& filter, const std::stop_token& stop) {
  answer_.reset();
  WEIR_TRY(check(mosquitto_subscribe(client_, nullptr, filter.c_str(), 1)));
  WEIR_TRY(await([&] { return answer_.has_value(); }, 2 * options_.keep_alive, stop));
  if (*answer_ < MQTT_RC_UNSPECIFIED) return {};
  return error(Code::kForbidden, "the broker at {} refused the subscription to {}", broker_,
               filter);
}

Status MqttConnection::keep_alive(std::chrono::milliseconds wait) {
  return check(exchange_packets(static_cast<int>(wait.count())));
}

Status MqttConnection::request_subscriptions(const std::vector<std::string>& filters) {
  answer_.reset();
  std::vector<char*> texts(filters.size());
  std::ranges::transform(filters, texts.begin(), [](const std::string& filter) {
    return const_cast<char*>(filter.c_str());
  });
  return check(mosquitto_subscribe_multiple(client_, nullptr, static_cast<int>(texts.size()),
                                            texts.data(), 1, MQTT_SUB_OPT_SEND_RETAIN_NEW,
                                            nullptr));
}

Result<bool> MqttConnection::is_subscribed() const {
  if (answer_.value_or(0) < MQTT_RC_UNSPECIFIED) return answer_.has_value();
  return error(Code::kForbidden, "the broker at {} refused the subscription", broker_);
}

Status MqttConnection::acknowledge() {
  holds_messages_ = false;
  // The library writes each packet on its own.
  const auto cork = [socket = mosquitto_socket(client_)](int on) {
    ::setsockopt(socket, IPPROTO_TCP, TCP_CORK, &on, sizeof on);
  };
  cork(1);
  Status status = check(mosquitto_loop_write(client_, 1));
  if (status.ok()) cork(0);
  return status;
}

int MqttConnection::exchange_packets(int wait_milliseconds) {
  if (options_.prefetch == 0) return mosquitto_loop(client_, wait_milliseconds, 1);
  // Whatever is written takes the queued acknowledgements with it.
  const bool writes = !holds_messages_ && mosquitto_want_write(client_);
  pollfd waiting{mosquitto_socket(client_), static_cast<short>(POLLIN | (writes ? POLLOUT : 0))};
  if (wait_milliseconds > 0) ::poll(&waiting, 1, wait_milliseconds);
  int result = writes ? mosquitto_loop_write(client_, 1) : MOSQ_ERR_SUCCESS;
  if (result == MOSQ_ERR_SUCCESS) result = mosquitto_loop_read(client_, 1);
  return result == MOSQ_ERR_SUCCESS ? mosquitto_loop_misc(client_) : result;
}

Status MqttConnection::await(const std::function<bool()>& done, std::chrono::seconds patience,
                             const std::stop_token& stop) {
  auto deadline = steady_clock::now() + patience;
  while (!done()) {
    if (stop.stop_requested()) deadline = std::min(deadline, steady_clock::now() + kStopPatience);
    if (steady_clock::now() >= deadline)
      return error(Code::kUnavailable, "the broker at {} does not answer", broker_);
    const int result = exchange_packets(kLoopMilliseconds);
    const Status status = check(result);
    if (done()) break;
    // It is not said which message was meant, so this is not held against any.
    if (parting_reason_ != 0) {
      return as_hang_up(error(Code::kUnavailable, "the broker at {} ended the connection: {}",
                              broker_, mosquitto_reason_string(parting_reason_)));
    }
    if (!status.ok()) return result == MOSQ_ERR_KEEPALIVE ? status : as_hang_up(status);
  }
  return {};
}

Status MqttConnection::refusal(int reason) const {
  Code code = Code::kUnavailable;
  if (reason == MQTT_RC_PACKET_TOO_LARGE) code = Code::kTooLarge;
  if (reason == MQTT_RC_PAYLOAD_FORMAT_INVALID) code = Code::kInvalid;
  return error(code, "the broker at {} refused a message: {}", broker_,
               mosquitto_reason_string(reason));
}

Status MqttConnection::check(int result) const {
  if (result == MOSQ_ERR_SUCCESS) return {};
  std::string cause = result == MOSQ_ERR_ERRNO       ? std::generic_category().message(errno)
                      : result == MOSQ_ERR_KEEPALIVE ? "it stopped answering"
                                                     : mosquitto_strerror(result);
  if (!library_error_.empty()) cause = library_error_;
  return error(Code::kUnavailable, "no connection to the broker at {}: {}", broker_, cause);
}

}  // namespace weir::link
