#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/address.h"
#include "base/status.h"

struct mosquitto;

namespace weir::link {

struct MqttOptions {
  Address broker;
  std::string client_id;
  std::optional<std::string> username;
  std::optional<std::string> password;
  // A silent broker is given up after twice this.
  std::chrono::seconds keep_alive{30};
};

Status check_mqtt_topic(std::string_view topic);

// One connection to a broker, in a clean session. After any failure it is useless, and nothing
// that it was given is resent. It has no thread, so its owner calls `keep_alive` when idle.
// For one thread at a time.
class MqttConnection {
 public:
  // Prefers MQTT 5, in which a broker can refuse a message instead of dropping it silently, and
  // falls back to 3.1.1 for a broker that does not speak it.
  static Result<std::unique_ptr<MqttConnection>> open(const MqttOptions& options,
                                                      const std::stop_token& stop);
  ~MqttConnection();

  // At QoS 1. Succeeds only once the broker has accepted the message.
  Status publish(const std::string& topic, std::string_view payload, const std::stop_token& stop);
  Status keep_alive();

 private:
  explicit MqttConnection(const MqttOptions& options);
  Status connect(const MqttOptions& options, int version, const std::stop_token& stop);
  // Returns the broker's reason code.
  Result<int> await_answer(std::chrono::seconds patience, const std::stop_token& stop);
  Status check(int result) const;

  const std::string broker_;
  const std::chrono::seconds keep_alive_;
  mosquitto* client_;
  std::optional<int> answer_;
  bool version_in_doubt_ = false;
};

}  // namespace weir::link
