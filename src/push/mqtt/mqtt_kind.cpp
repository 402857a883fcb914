#include "base/crypto.h"
#include "base/text.h"
#include "push/connection_settings.h"
#include "push/destination_kinds.h"
#include "push/mqtt/mqtt_destination.h"
#include "push/sparkplug/sparkplug_destination.h"

namespace weir::push {
namespace {

constexpr std::uint16_t kMqttPort = 1883;
constexpr std::uint16_t kMqttTlsPort = 8883;
constexpr std::size_t kUsualMqttBytes = 128'000;

Result<MqttAccess> read_broker(const DestinationSettings& settings) {
  const Settings& connection = settings.connection;
  const std::string_view url = trim(connection.text("url"));
  const bool has_tls = same_word(url.substr(0, 6), "mqtts:");
  const std::string& version = connection.text("version");
  link::MqttOptions options{
      .broker = WEIR_TRY(connection.check("url", has_tls ? parse_url(url, "mqtts", kMqttTlsPort)
                                                         : parse_url(url, "mqtt", kMqttPort))),
      // Random, since two clients with one id keep evicting each other.
      .client_id = connection.find<std::string>("client_id")
                       .value_or(fmt::format("weir{:016x}", random_word())),
      .username = connection.find<std::string>("username"),
      .password = connection.find<std::string>("password"),
      .version = version == "auto" ? link::MqttVersion::kEither
                 : version == "5"  ? link::MqttVersion::k5
                                   : link::MqttVersion::k311};
  if (options.password && !options.username)
    return connection.blame("password", "needs a username");
  if (options.client_id.empty()) return connection.blame("client_id", "cannot be empty");
  const link::TlsOptions tls = WEIR_TRY(read_tls(settings));
  if (has_tls) options.tls = tls;
  if (!has_tls && !(tls.ca_file + tls.key_file).empty()) {
    return connection.blame("url", "certificates need an address that starts with mqtts://");
  }
  return read_mqtt_access(connection, std::move(options));
}

Result<DestinationPlan> plan_mqtt(const DestinationSettings& settings) {
  MqttAccess access = WEIR_TRY(read_broker(settings));
  if (settings.job.text("format") == "sparkplug")
    return plan_sparkplug(settings, std::move(access));

  const Settings& destination = settings.destination;
  if (!destination.has("topic")) return destination.blame("topic", "this key is required");
  const std::string& topic = destination.text("topic");
  if (topic.starts_with('$'))
    return destination.blame("topic", "topics that begin with $ belong to the broker");
  const auto qos = static_cast<int>(destination.get<std::int64_t>("qos"));
  DestinationPlan plan =
      plan_publisher(settings, std::move(access), WEIR_TRY(read_topic(settings, "topic", topic)),
                     {qos, destination.get<bool>("retain")});
  plan.usual_bytes = kUsualMqttBytes;
  if (qos == 0)
    plan.caveat =
        "at QoS 0 a record counts as delivered once it is written to the socket, so it can be lost";
  return plan;
}

}  // namespace

DestinationKind mqtt_kind() {
  using Kind = Setting::Kind;
  return {
      .name = "mqtt",
      .help = "Publishes to an MQTT 5 or 3.1.1 broker.",
      .formats = {"typed", "scada", "line", "sparkplug"},
      .connection_settings = joined(
          {{
               {.name = "url",
                .help =
                    "`mqtt://HOST:PORT`, or `mqtts://` for TLS. The port defaults to 1883 or 8883.",
                .required = true},
               {.name = "version",
                .preset = "auto",
                .help = "`auto` tries 5 and then 3.1.1.",
                .choices = {"auto", "3.1.1", "5"}},
               {.name = "client_id", .help = "Without it, a random one."},
               {.name = "username", .help = "For a broker that asks for one."},
               {.name = "password", .help = "Best given as `${NAME}`.", .secret = true},
           },
           tls_settings(),
           mqtt_link_settings()}),
      .settings =
          joined({{
                      {.name = "topic",
                       .help = "Required, except for `sparkplug`. It may hold "
                               "[placeholders](destinations.md#mqtt)."},
                      {"qos",
                       Kind::kInteger,
                       "1",
                       "At 0 the broker confirms nothing, and records can be lost.",
                       false,
                       {},
                       0,
                       2},
                      {"retain", Kind::kBoolean, "false",
                       "The broker keeps the newest message of each topic for later subscribers."},
                  },
                  sparkplug_settings()}),
      .plan = plan_mqtt,
  };
}

}  // namespace weir::push
