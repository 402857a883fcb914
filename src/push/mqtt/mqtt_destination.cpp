#include "push/mqtt/mqtt_destination.h"

#include "base/hash.h"
#include "push/connection_settings.h"

namespace weir::push {
namespace {

// Within what each of the clouds, and libmosquitto, allows unconfirmed.
constexpr std::size_t kMessagesInFlight = 16;

class MqttDestination final : public Destination {
 public:
  MqttDestination(std::shared_ptr<MqttSession> session, Publishing publishing,
                  const Surroundings& job)
      : session_(std::move(session)),
        publishing_(std::move(publishing)),
        payload_(job.format.make(job.payload)),
        newest_before_(job.newest_delivered) {}

  Payload& payload() override { return *payload_; }
  Status prepare(const std::stop_token& stop) override { return session_->prepare(stop); }

  Receipt send(const Shipment& shipment, const std::stop_token& stop) override {
    std::vector<link::MqttMessage> messages;
    Status refused;
    for (const Message& message : shipment.messages) {
      if (publishing_.check_topic != nullptr) refused = publishing_.check_topic(message.topic);
      if (!refused.ok()) break;
      messages.push_back({message.topic, message.body.view(), publishing_.qos,
                          publishing_.retain && is_newest(shipment, message)});
      if (publishing_.topic_suffix) {
        messages.back().topic += publishing_.topic_suffix(message_id(shipment.parcel, message));
      }
    }
    Receipt receipt = session_->publish(messages, stop);
    if (receipt.status.ok()) receipt.status = refused;
    if (link::is_hang_up(receipt.status) && !publishing_.hang_up_advice.empty()) {
      receipt.status = link::as_hang_up(error(
          Code::kUnavailable, "{}; {}", receipt.status.message(), publishing_.hang_up_advice));
    }
    return receipt;
  }

 private:
  // Whether nothing later has been sent to its topic, so that it may be the retained message.
  bool is_newest(const Shipment& shipment, const Message& message) {
    const RecordView last = shipment.parcel[message.end - 1];
    if (shipment.course == Course::kResent || last.stamp.provenance == Provenance::kWindow)
      return false;
    std::string id = record_id(last);
    std::string& newest = newest_[message.topic];
    if (shipment.course == Course::kCatchUp && id < (newest.empty() ? newest_before_ : newest))
      return false;
    newest = std::max(newest, id);
    return true;
  }

  const std::shared_ptr<MqttSession> session_;
  const Publishing publishing_;
  const std::unique_ptr<Payload> payload_;
  const std::string newest_before_;
  boost::unordered_flat_map<std::string, std::string, TextHash> newest_;  // Ids, by topic.
};

}  // namespace

SettingList mqtt_link_settings(std::optional<std::string_view> message_rate,
                               std::optional<std::string_view> byte_rate) {
  using Kind = Setting::Kind;
  return {
      {.name = "keep_alive",
       .kind = Kind::kDuration,
       .preset = "30s",
       .help = "A broker that is silent, or leaves a message unconfirmed, for twice this is given "
               "up and tried anew.",
       .least = 5'000,
       .most = 1'177'000},
      {"max_message_rate",
       Kind::kInteger,
       message_rate,
       "Messages in a second over the connection.",
       false,
       {},
       1,
       1'000'000},
      {"max_byte_rate", Kind::kSize, byte_rate,
       "Bytes of payload in a second over the connection."},
  };
}

MqttAccess read_mqtt_access(const Settings& connection, link::MqttOptions options) {
  options.keep_alive = std::chrono::ceil<std::chrono::seconds>(connection.get<Ticks>("keep_alive"));
  return {.options = std::move(options),
          .messages_per_second = connection.find<std::int64_t>("max_message_rate").value_or(0),
          .bytes_per_second = connection.find<std::int64_t>("max_byte_rate").value_or(0)};
}

SettingList cloud_link_settings(std::optional<std::string_view> message_rate,
                                std::optional<std::string_view> byte_rate) {
  return joined(
      {{{"port", Setting::Kind::kInteger, "8883", "Of MQTT over TLS.", false, {}, 1, 65'535}},
       tls_settings(),
       mqtt_link_settings(message_rate, byte_rate)});
}

Result<MqttAccess> read_cloud_access(const DestinationSettings& settings, std::string host,
                                     std::string client_id) {
  const auto port = static_cast<std::uint16_t>(settings.connection.get<std::int64_t>("port"));
  const link::TlsOptions tls = WEIR_TRY(read_tls(settings));
  MqttAccess access = read_mqtt_access(settings.connection, {.broker = {std::move(host), port},
                                                             .client_id = std::move(client_id),
                                                             .version = link::MqttVersion::k311,
                                                             .tls = tls});
  access.password_lifetime = settings.connection.find<Ticks>("token_lifetime").value_or(Ticks());
  return access;
}

Setting token_lifetime_setting() {
  return {.name = "token_lifetime",
          .kind = Setting::Kind::kDuration,
          .preset = "1h",
          .help = "The connection is made anew, with a fresh token, after three quarters of this.",
          .least = 2'000,
          .most = 86'400'000};
}

Result<Topic> read_topic(const DestinationSettings& settings, std::string_view key,
                         std::string_view text) {
  Topic topic =
      WEIR_TRY(settings.destination.check(key, Topic::parse(text, settings.job.text("name"))));
  const Status valid = link::check_mqtt_topic(topic.example());
  if (!valid.ok()) return settings.destination.blame(key, valid.message());
  return topic;
}

DestinationPlan plan_publisher(const DestinationSettings& settings, MqttAccess access, Topic topic,
                               Publishing publishing) {
  std::string identity =
      fmt::format("client id \"{}\" at {}", access.options.client_id, access.options.broker.text());
  return {.make =
              [key = settings.connection_key, access = std::move(access),
               publishing = std::move(publishing)](const Surroundings& job) {
                return std::make_unique<MqttDestination>(MqttSession::share(key, access, job.clock),
                                                         publishing, job);
              },
          .in_flight = kMessagesInFlight,
          .topic = std::move(topic),
          .identity = std::move(identity)};
}

}  // namespace weir::push
