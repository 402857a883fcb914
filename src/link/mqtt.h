#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "link/link.h"

struct mosquitto;

namespace weir::link {

struct MqttMessage {
  std::string topic;
  std::string_view payload;
  int qos = 1;
  bool retain = false;
};

enum class MqttVersion {
  // Prefers 5, in which a broker can refuse a message instead of dropping it silently, and falls
  // back for a broker that does not speak it.
  kEither,
  k311,
  k5,
};

struct MqttOptions {
  Address broker;
  std::string client_id;
  std::optional<std::string> username;
  std::optional<std::string> password;
  // A silent broker is given up after twice this.
  std::chrono::seconds keep_alive{30};
  MqttVersion version = MqttVersion::kEither;
  std::optional<TlsOptions> tls;
  std::string alpn;
  // Asked for each attempt to connect. Its payload stays valid until the next time.
  std::function<MqttMessage()> will;
  // Runs inside the connection's own calls.
  std::function<void(std::string_view topic, std::string_view payload)> on_message;
  // Unless zero, this many messages may be unacknowledged, and each is so until `acknowledge`.
  std::uint16_t prefetch = 0;
  // The broker keeps the session, and queues its messages, while the client is away.
  bool is_persistent = false;
};

// Allows a leading $, which is for the caller to judge.
Status check_mqtt_topic(std::string_view topic);
Status check_mqtt_filter(const std::string& filter);
bool matches_mqtt_filter(const std::string& filter, const std::string& topic);

// One connection to a broker. After any failure it is useless, and nothing that it was given is
// resent. It has no thread, so its owner calls `keep_alive` when idle.
// For one thread at a time.
class MqttConnection {
 public:
  // kUnauthenticated if the broker refuses the login.
  static Result<std::unique_ptr<MqttConnection>> open(MqttOptions options,
                                                      const std::stop_token& stop);
  ~MqttConnection();

  // Starts a message on its way. kInvalid or kTooLarge if the broker can never take it.
  Status publish(const MqttMessage& message);
  // Waits until the broker has accepted all messages published since the last call, or fails as
  // for the first that it has not. `accepted` is set to how many came before that.
  Status confirm(std::size_t& accepted, const std::stop_token& stop);

  // Returns once the broker has answered, and so has read all that was sent before.
  Status subscribe(const std::string& filter, const std::stop_token& stop);
  Status keep_alive(std::chrono::milliseconds wait = {});

  // These are for a connection with a `prefetch`, whose `keep_alive` reads about one packet.
  Status request_subscriptions(const std::vector<std::string>& filters);
  // Whether the broker has granted them yet.
  Result<bool> is_subscribed() const;
  Status acknowledge();
  // In `on_message`: whether it is a retained one that the session has had. MQTT 5 sends none.
  bool is_retained_again() const { return is_retained_again_; }

 private:
  struct InFlight {
    int id = 0;
    std::optional<int> reason;
  };

  explicit MqttConnection(MqttOptions options);
  void set_callbacks();
  Status set_tls();
  Status connect(int version, const std::stop_token& stop);
  Status await(const std::function<bool()>& done, std::chrono::seconds patience,
               const std::stop_token& stop);
  int exchange_packets(int wait_milliseconds);
  Status refusal(int reason) const;
  Status check(int result) const;

  const MqttOptions options_;
  const std::string broker_;
  mosquitto* client_;
  std::optional<int> answer_;  // To CONNECT or SUBSCRIBE.
  std::vector<InFlight> in_flight_;
  int parting_reason_ = 0;
  std::string library_error_;
  bool version_in_doubt_ = false;
  bool holds_messages_ = false;
  bool is_v5_ = false;
  bool had_session_ = false;
  bool is_retained_again_ = false;
};

}  // namespace weir::link
