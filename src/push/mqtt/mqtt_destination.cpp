#include "push/mqtt/mqtt_destination.h"

#include "base/crypto.h"
#include "link/mqtt.h"

namespace weir::push {
namespace {

constexpr std::uint16_t kMqttPort = 1883;

class MqttDestination final : public Destination {
 public:
  MqttDestination(link::MqttOptions options, std::string topic)
      : options_(std::move(options)), topic_(std::move(topic)) {}

  Status prepare(const std::stop_token& stop) override {
    if (connection_ && connection_->keep_alive().ok()) return {};
    connection_.reset();
    connection_ = WEIR_TRY(link::MqttConnection::open(options_, stop));
    return {};
  }

  Status send(std::string_view message, const std::stop_token& stop) override {
    Status status = connection_->publish(topic_, message, stop);
    if (!status.ok()) connection_.reset();
    return status;
  }

 private:
  const link::MqttOptions options_;
  const std::string topic_;
  std::unique_ptr<link::MqttConnection> connection_;
};

Result<std::unique_ptr<Destination>> make(const Settings& settings) {
  const auto optional_text = [&](std::string_view name) {
    return settings.has(name) ? std::optional(settings.text(name)) : std::nullopt;
  };
  link::MqttOptions options{
      WEIR_TRY(settings.check("url", parse_url(settings.text("url"), "mqtt", kMqttPort))),
      // Random, since two clients with one id keep evicting each other.
      optional_text("client_id").value_or(fmt::format("weir{:016x}", random_word())),
      optional_text("username"), optional_text("password"),
      std::chrono::ceil<std::chrono::seconds>(settings.get<Ticks>("keep_alive"))};
  if (options.password && !options.username) return settings.blame("password", "needs a username");
  if (options.client_id.empty()) return settings.blame("client_id", "cannot be empty");
  const std::string& topic = settings.text("topic");
  if (const Status valid = link::check_mqtt_topic(topic); !valid.ok()) {
    return settings.blame("topic", valid.message());
  }
  return std::make_unique<MqttDestination>(std::move(options), topic);
}

}  // namespace

DestinationKind mqtt_destination_kind() {
  return {
      .name = "mqtt",
      .help = "Publishes to an MQTT 5 or 3.1.1 broker at QoS 1, without TLS.",
      .settings =
          {
              {.name = "url",
               .help = "`mqtt://HOST:PORT`; the port defaults to 1883.",
               .required = true},
              {.name = "topic", .help = "Where every message goes.", .required = true},
              {.name = "client_id", .help = "Without it, a random one."},
              {.name = "username", .help = "For a broker that asks for one."},
              {.name = "password", .help = "Best given as `${NAME}`."},
              {"keep_alive",
               Setting::Kind::kDuration,
               "30s",
               "A broker that is silent, or leaves a message unconfirmed, for twice this is given "
               "up and tried anew.",
               false,
               {},
               5'000,
               3'600'000},
          },
      .make = make,
  };
}

}  // namespace weir::push
