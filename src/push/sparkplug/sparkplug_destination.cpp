#include "push/sparkplug/sparkplug_destination.h"

#include "base/hash.h"
#include "model/json_reader.h"
#include "push/payload/formats.h"
#include "push/sparkplug/metrics.h"

namespace weir::push {
namespace {

using namespace std::chrono_literals;
using sparkplug::MetricKind;

constexpr std::size_t kUsualSparkplugBytes = 128'000;
constexpr std::size_t kSparkplugInFlight = 16;
// Room for the time and sequence number, which are added as a message is sent.
constexpr std::size_t kSparkplugHeaderBytes = 16;

struct EdgeNode {
  link::MqttOptions options;
  std::string group;
  std::string node;
  std::string primary_host;  // Empty if there is none.

  std::string topic(std::string_view type) const {
    return fmt::format("spBv1.0/{}/{}/{}", group, type, node);
  }
};

class SparkplugDestination final : public Destination, private Payload {
 public:
  SparkplugDestination(EdgeNode node, Surroundings job)
      : node_(std::move(node)), job_(std::move(job)) {}
  ~SparkplugDestination() override { leave(); }

  Payload& payload() override { return *this; }

  Status prepare(const std::stop_token& stop) override {
    if (connection_ && !connection_->keep_alive().ok()) connection_.reset();
    if (!connection_) WEIR_TRY(or_disconnect(connect(stop)));
    if (!node_.primary_host.empty() && !host_is_online_) {
      if (!metrics_.empty()) leave();
      return error(Code::kUnavailable, "the primary host {} is not online", node_.primary_host);
    }
    return needs_birth_ ? or_disconnect(give_birth({}, stop)) : Status();
  }

  Receipt send(const Shipment& shipment, const std::stop_token& stop) override {
    Status status = prepare(stop);
    if (status.ok()) status = or_disconnect(publish_data(shipment, stop));
    // Which of several the broker would not take is unknown, so that is tried one by one.
    if (status.code() == Code::kTooLarge && shipment.messages.size() > 1)
      return {0, {Code::kStale, "too large"}};
    return {status.ok() ? shipment.messages.size() : 0, status};
  }

 private:
  // A metric that the last birth declared.
  struct Born {
    store::TypeHandle type;
    Time newest;
  };

  std::size_t write(const Offer& offer, Buffer& out) override {
    Offer smaller = offer;
    smaller.bytes -= std::min(offer.bytes, kSparkplugHeaderBytes);
    return write_list(smaller, {}, out, [&](const RecordView& record) {
      // One that is not born yet soon will be, with its last value.
      const auto born = metrics_.find(record.stream->id());
      const bool is_old = born != metrics_.end() && record.time() < born->second.newest;
      if (born != metrics_.end() && !is_old) born->second.newest = record.time();
      out.append(sparkplug::metric(record, roles_.of(*record.stream),
                                   is_old ? MetricKind::kHistorical : MetricKind::kCurrent));
    });
  }

  Status or_disconnect(Status status) {
    if (!status.ok()) leave();
    return status;
  }

  Status connect(const std::stop_token& stop) {
    link::MqttOptions options = node_.options;
    options.will = [this] {
      death_ = sparkplug::session_metric(++session_, job_.clock.now());
      return link::MqttMessage{node_.topic("NDEATH"), death_};
    };
    options.on_message = [this](std::string_view topic, std::string_view body) {
      on_message(topic, body);
    };
    host_is_online_ = false;
    needs_birth_ = true;
    metrics_.clear();
    connection_ = WEIR_TRY(link::MqttConnection::open(std::move(options), stop));
    if (!node_.primary_host.empty())
      WEIR_TRY(connection_->subscribe("spBv1.0/STATE/" + node_.primary_host, stop));
    return connection_->subscribe(node_.topic("NCMD"), stop);
  }

  void on_message(std::string_view topic, std::string_view body) {
    if (topic == node_.topic("NCMD")) {
      needs_birth_ = needs_birth_ || sparkplug::asks_for_rebirth(body);
      return;
    }
    const Json state = Json::parse(body);
    const bool is_online = state["online"].boolean();
    const std::int64_t time = state["timestamp"].integer();
    if (!state.status().ok() || time < host_time_) return;
    host_time_ = time;
    host_is_online_ = is_online;
  }

  // An orderly disconnection cancels the will.
  void leave() {
    if (connection_) static_cast<void>(connection_->publish({node_.topic("NDEATH"), death_}));
    connection_.reset();
  }

  // Declares each selected stream, and those of `coming`, which may since have been deleted.
  Status give_birth(const Parcel& coming, const std::stop_token& stop) {
    const Time now = job_.clock.now();
    std::string body = sparkplug::session_metric(session_, now) + sparkplug::rebirth_metric(now);
    const Parcel last = WEIR_TRY(job_.last_values());
    metrics_.clear();
    for (const Parcel* parcel : {&last, &coming}) {
      for (std::size_t i = 0; i < parcel->size(); ++i) {
        const RecordView record = (*parcel)[i];
        if (!metrics_.try_emplace(record.stream->id(), Born{record.stream->type, record.time()})
                 .second)
          continue;
        body += sparkplug::metric(record, roles_.of(*record.stream), MetricKind::kBirth);
      }
    }
    needs_birth_ = false;
    sequence_ = 0;
    const Status sent = publish("NBIRTH", body);
    if (!sent.ok()) return error(Code::kUnavailable, "the birth was not sent: {}", sent.message());
    return await_broker(stop);
  }

  Status publish_data(const Shipment& shipment, const std::stop_token& stop) {
    const auto is_born = [&](const store::StreamHandle& stream) {
      const auto born = metrics_.find(stream->id());
      return born != metrics_.end() &&
             (born->second.type == stream->type || stream->deleted_at != 0);
    };
    const Parcel& parcel = shipment.parcel;
    const bool all_born = std::ranges::all_of(parcel.streams, is_born);
    if (!all_born) WEIR_TRY(give_birth(parcel, stop));
    for (const Message& message : shipment.messages) {
      // The birth has made some of them history.
      Buffer rewritten;
      if (!all_born) write({parcel, message.begin, message.end, SIZE_MAX}, rewritten);
      WEIR_TRY(publish("NDATA", (all_born ? message.body : rewritten).view()));
    }
    return await_broker(stop);
  }

  Status publish(std::string_view type, std::string_view metrics) {
    const std::string body = sparkplug::header(job_.clock.now(), sequence_++).append(metrics);
    return connection_->publish({node_.topic(type), body, 0});
  }

  // Sparkplug allows data only at QoS 0. But a broker that answers a subscription has read all that
  // came before it.
  Status await_broker(const std::stop_token& stop) {
    std::size_t written = 0;
    WEIR_TRY(connection_->confirm(written, stop));
    return connection_->subscribe(node_.topic("NCMD"), stop);
  }

  const EdgeNode node_;
  const Surroundings job_;
  RoleCache roles_;
  boost::unordered_flat_map<std::string, Born, TextHash> metrics_;
  std::string death_;
  std::uint8_t session_ = UINT8_MAX;  // bdSeq, which starts at 0.
  std::uint8_t sequence_ = 0;
  bool needs_birth_ = true;
  bool host_is_online_ = false;
  std::int64_t host_time_ = 0;
  std::unique_ptr<link::MqttConnection> connection_;
};

}  // namespace

SettingList sparkplug_settings() {
  return {
      {.name = "group", .help = "For `sparkplug`: the group id."},
      {.name = "edge_node", .help = "For `sparkplug`: the edge node id."},
      {.name = "primary_host",
       .help = "For `sparkplug`: nothing is sent while this host application is offline."},
  };
}

Result<DestinationPlan> plan_sparkplug(const DestinationSettings& settings, MqttAccess access) {
  const Settings& destination = settings.destination;
  for (const std::string_view key : {"group", "edge_node", "primary_host"}) {
    if (!destination.has(key) && key != "primary_host")
      return destination.blame(key, "the format sparkplug needs this key");
    if (destination.has(key) && (!link::check_mqtt_topic(destination.text(key)).ok() ||
                                 destination.text(key).find('/') != std::string::npos)) {
      return destination.blame(key, "cannot be empty, or hold +, / or #");
    }
  }
  for (const std::string_view key : {"topic", "connection"}) {
    if (destination.has(key))
      return destination.blame(key, "an edge node has its own topics and its own connection");
  }
  if (access.messages_per_second > 0 || access.bytes_per_second > 0) {
    return settings.job.blame("format", "limit the rate of an edge node with the job's max_rate");
  }
  EdgeNode node{std::move(access.options), destination.text("group"), destination.text("edge_node"),
                destination.find<std::string>("primary_host").value_or("")};
  return DestinationPlan{.make =
                             [node](const Surroundings& job) {
                               return std::make_unique<SparkplugDestination>(node, job);
                             },
                         .usual_bytes = kUsualSparkplugBytes,
                         .in_flight = kSparkplugInFlight,
                         .identity = fmt::format("client id \"{}\" at {}", node.options.client_id,
                                                 node.options.broker.text()),
                         .shares_connection = false,
                         .caveat =
                             "Sparkplug sends data at QoS 0: delivered means that the broker has "
                             "read it, and a host that is away misses it"};
}

Format sparkplug_format() {
  return {"sparkplug", "application/x-protobuf", nullptr, [](const RecordView& record) {
            return !is_removal(record.operation) && record.time() >= kUnixEpoch;
          }};
}

}  // namespace weir::push
