#include "push/bus/bus_destination.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "base/hash.h"
#include "push/connection_settings.h"

namespace weir::push {
namespace {

// Well within the megabyte that both brokers take by default.
constexpr std::size_t kUsualBusBytes = 500'000;
// Many, since a message may hold just one stream's one record.
constexpr std::size_t kBusMessagesInFlight = 5'000;

bool is_bus_refusal(const Status& status) {
  return status.code() == Code::kInvalid || status.code() == Code::kTooLarge;
}

// A broker may store a message although an earlier one failed. So messages go in waves, in which no
// two have the same key, and none can pass one that it corrects.
class BusDestination final : public Destination {
 public:
  BusDestination(Bus bus, const Surroundings& job)
      : bus_(std::move(bus)),
        payload_(job.format.make(job.payload)),
        job_hash_(hash_bytes(job.job, job.log_id)) {}

  Payload& payload() override { return *payload_; }

  Status prepare(const std::stop_token& stop) override {
    if (publisher_ && publisher_->is_connected()) return {};
    publisher_.reset();
    publisher_ = WEIR_TRY(bus_.open(stop));
    return {};
  }

  Receipt send(const Shipment& shipment, const std::stop_token& stop) override {
    Receipt receipt{0, prepare(stop)};
    while (receipt.status.ok() && receipt.confirmed < shipment.messages.size())
      receipt.status = send_wave(shipment, receipt.confirmed, stop);
    if (!receipt.status.ok() && !is_bus_refusal(receipt.status)) publisher_.reset();
    return receipt;
  }

 private:
  link::Publication publication_of(const Parcel& parcel, const Message& message) const {
    const std::string_view key =
        bus_.is_keyed_by_stream ? parcel[message.begin].stream->definition.id : message.topic;
    // Another job may send the same records to the same stream, and they are no repeats.
    return {key, fmt::format("{}-{:016x}", message_id(parcel, message), hash_bytes(key, job_hash_)),
            message.body.view()};
  }

  // Moves `confirmed` on. A failure is that of the message at which it then stands.
  Status send_wave(const Shipment& shipment, std::size_t& confirmed, const std::stop_token& stop) {
    std::vector<link::Publication> wave;
    boost::unordered_flat_set<std::string_view, TextHash> keys;
    for (const Message& message : shipment.messages.subspan(confirmed)) {
      link::Publication publication = publication_of(shipment.parcel, message);
      if (wave.empty() && stored_ahead_.erase(publication.id) > 0) {
        ++confirmed;
        continue;
      }
      if (wave.size() == wave_size_ || stored_ahead_.contains(publication.id) ||
          !keys.insert(publication.key).second)
        break;
      wave.push_back(std::move(publication));
    }
    const std::vector<Status> outcomes = publisher_->publish(wave, stop);
    const auto failed = std::ranges::find_if_not(outcomes, &Status::ok);
    const auto stored = static_cast<std::size_t>(failed - outcomes.begin());
    confirmed += stored;
    if (failed == outcomes.end()) {
      wave_size_ = std::min(2 * wave_size_, kBusMessagesInFlight);
      return {};
    }
    if (stored_ahead_.size() > kBusMessagesInFlight) stored_ahead_.clear();
    for (std::size_t i = stored; i < wave.size(); ++i) {
      if (outcomes[i].ok()) stored_ahead_.insert(std::move(wave[i].id));
    }
    const auto broken = std::ranges::find_if(
        outcomes, [](const Status& each) { return !each.ok() && !is_bus_refusal(each); });
    if (broken != outcomes.end()) return *broken;
    if (wave.size() == 1) return *failed;
    // Kafka refuses a partition's messages together, so only one that went alone is to blame.
    wave_size_ = wave.size() / 2;
    return {};
  }

  const Bus bus_;
  const std::unique_ptr<Payload> payload_;
  const std::uint64_t job_hash_;
  std::unique_ptr<link::Publisher> publisher_;
  std::size_t wave_size_ = kBusMessagesInFlight;
  // Ids of messages that were stored beyond one that failed, to spare the broker their repeats.
  boost::unordered_flat_set<std::string, TextHash> stored_ahead_;
};

}  // namespace

DestinationPlan plan_bus(Bus bus) {
  Topic topic = bus.topic;
  return {
      .make = [bus = std::move(bus)](
                  const Surroundings& job) { return std::make_unique<BusDestination>(bus, job); },
      .usual_bytes = kUsualBusBytes,
      .in_flight = kBusMessagesInFlight,
      .topic = std::move(topic)};
}

SettingList bus_connection_settings(SettingList own) {
  return joined({std::move(own),
                 {{.name = "username", .help = "For a broker that asks for one."},
                  {.name = "password", .help = "Best given as `${NAME}`.", .secret = true}},
                 tls_settings()});
}

}  // namespace weir::push
