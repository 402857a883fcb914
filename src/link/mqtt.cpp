#include "link/mqtt.h"

#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <sys/select.h>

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
constexpr int kAtLeastOnce = 1;

}  // namespace

Status check_mqtt_topic(std::string_view topic) {
  if (topic.starts_with('$')) return invalid("topics that begin with $ belong to the broker");
  const std::string text(topic);
  if (mosquitto_validate_utf8(text.c_str(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS &&
      mosquitto_pub_topic_check(text.c_str()) == MOSQ_ERR_SUCCESS) {
    return {};
  }
  return invalid("a topic to publish to cannot hold +, # or control characters");
}

MqttConnection::MqttConnection(const MqttOptions& options)
    : broker_(options.broker.text()), keep_alive_(options.keep_alive) {
  static const int initialised = mosquitto_lib_init();
  WEIR_CHECK(initialised == MOSQ_ERR_SUCCESS);
  client_ = mosquitto_new(options.client_id.c_str(), true, this);
}

MqttConnection::~MqttConnection() {
  if (client_ != nullptr) mosquitto_disconnect(client_);
  mosquitto_destroy(client_);
}

Result<std::unique_ptr<MqttConnection>> MqttConnection::open(const MqttOptions& options,
                                                             const std::stop_token& stop) {
  Status status;
  for (const int version : {MQTT_PROTOCOL_V5, MQTT_PROTOCOL_V311}) {
    std::unique_ptr<MqttConnection> connection(new MqttConnection(options));
    status = connection->connect(options, version, stop);
    if (status.ok()) return connection;
    if (!connection->version_in_doubt_) break;
  }
  return status;
}

Status MqttConnection::connect(const MqttOptions& options, int version,
                               const std::stop_token& stop) {
  if (client_ == nullptr) return invalid("the MQTT client id is not valid text");
  mosquitto_int_option(client_, MOSQ_OPT_PROTOCOL_VERSION, version);
  mosquitto_int_option(client_, MOSQ_OPT_TCP_NODELAY, 1);
  mosquitto_connect_callback_set(client_, [](mosquitto* /*client*/, void* self, int reason) {
    static_cast<MqttConnection*>(self)->answer_ = reason;
  });
  mosquitto_publish_v5_callback_set(client_, [](mosquitto* /*client*/, void* self, int /*message*/,
                                                int reason, const mosquitto_property* /*extra*/) {
    static_cast<MqttConnection*>(self)->answer_ = reason;
  });
  if (options.username) {
    WEIR_TRY(
        check(mosquitto_username_pw_set(client_, options.username->c_str(),
                                        options.password ? options.password->c_str() : nullptr)));
  }
  WEIR_TRY(check(mosquitto_connect_async(client_, options.broker.host.c_str(), options.broker.port,
                                         static_cast<int>(keep_alive_.count()))));

  // The library waits with select, which cannot take a higher descriptor.
  if (mosquitto_socket(client_) >= FD_SETSIZE) {
    return error(Code::kUnavailable, "no connection to the broker at {}: too many open files",
                 broker_);
  }

  const auto started = steady_clock::now();
  const Result<int> answer = await_answer(kConnectPatience, stop);
  if (answer.ok() && *answer == 0) return {};
  // An older broker says so, or just hangs up.
  version_in_doubt_ =
      answer.ok() ? *answer == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION
                  : !stop.stop_requested() && steady_clock::now() - started < kConnectPatience;
  WEIR_TRY(answer.status());
  return error(Code::kUnavailable, "the broker at {} refused the connection: {}", broker_,
               version == MQTT_PROTOCOL_V5 ? mosquitto_reason_string(*answer)
                                           : mosquitto_connack_string(*answer));
}

Status MqttConnection::publish(const std::string& topic, std::string_view payload,
                               const std::stop_token& stop) {
  answer_.reset();
  WEIR_TRY(
      check(mosquitto_publish(client_, nullptr, topic.c_str(), static_cast<int>(payload.size()),
                              payload.data(), kAtLeastOnce, false)));
  const int reason = WEIR_TRY(await_answer(2 * keep_alive_, stop));
  if (reason < MQTT_RC_UNSPECIFIED) return {};
  return error(Code::kUnavailable, "the broker at {} refused a message: {}", broker_,
               mosquitto_reason_string(reason));
}

Status MqttConnection::keep_alive() { return check(mosquitto_loop(client_, 0, 1)); }

Result<int> MqttConnection::await_answer(std::chrono::seconds patience,
                                         const std::stop_token& stop) {
  auto deadline = steady_clock::now() + patience;
  while (!answer_) {
    if (stop.stop_requested()) deadline = std::min(deadline, steady_clock::now() + kStopPatience);
    if (steady_clock::now() >= deadline) {
      return error(Code::kUnavailable, "the broker at {} does not answer", broker_);
    }
    const Status status = check(mosquitto_loop(client_, kLoopMilliseconds, 1));
    if (!answer_) WEIR_TRY(status);
  }
  return *answer_;
}

Status MqttConnection::check(int result) const {
  if (result == MOSQ_ERR_SUCCESS) return {};
  const std::string cause = result == MOSQ_ERR_ERRNO       ? std::generic_category().message(errno)
                            : result == MOSQ_ERR_KEEPALIVE ? "it stopped answering"
                                                           : mosquitto_strerror(result);
  return error(Code::kUnavailable, "no connection to the broker at {}: {}", broker_, cause);
}

}  // namespace weir::link
