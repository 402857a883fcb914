#include "base/crypto.h"
#include "base/hash.h"
#include "base/text.h"
#include "link/mqtt.h"
#include "table/subscription/subscription.h"

namespace weir::table {
namespace {

// Without a leading $share/GROUP/.
std::string unshared(const std::string& filter) {
  constexpr std::string_view kShare = "$share/";
  return filter.starts_with(kShare) ? filter.substr(filter.find('/', kShare.size()) + 1) : filter;
}

// A broker may send a message once for each filter that it matches.
bool filters_overlap(const std::string& one, const std::string& other) {
  const std::array patterns{unshared(one), unshared(other)};
  const auto a = split(patterns[0], '/');
  const auto b = split(patterns[1], '/');
  for (std::size_t level = 0;; ++level) {
    const bool has_a = level < a.size();
    const bool has_b = level < b.size();
    if (level == 0 && a[0].starts_with('$') != b[0].starts_with('$')) return false;
    if ((has_a && a[level] == "#") || (has_b && b[level] == "#")) return true;
    if (!has_a || !has_b) return has_a == has_b;
    if (a[level] != b[level] && a[level] != "+" && b[level] != "+") return false;
  }
}

std::string client_id_for(const link::MqttOptions& options, const Opening& opening) {
  const bool lasts = !opening.lasting_name.empty();
  if (lasts && !options.client_id.empty()) return options.client_id;
  // Short enough for every broker.
  return fmt::format("weir{:016x}", lasts ? hash_bytes(opening.lasting_name) : random_word());
}

// A clean session takes the place of the lasting one.
Status end_mqtt_session(link::MqttOptions options, const Opening& opening) {
  options.client_id = client_id_for(options, opening);
  options.prefetch = 0;
  return link::MqttConnection::open(std::move(options), {}).status();
}

class MqttReceiver final : public link::Receiver {
 public:
  Status open(link::MqttOptions options, std::vector<std::string> filters, const Opening& opening,
              const std::stop_token& stop) {
    std::ranges::transform(filters, std::back_inserter(patterns_), unshared);
    options.is_persistent = !opening.lasting_name.empty();
    options.client_id = client_id_for(options, opening);
    options.on_message = [this](std::string_view topic, std::string_view payload) {
      ++messages_;
      bytes_ += payload.size();
      if (connection_ && connection_->is_retained_again()) return;
      // The session still has the filters of an earlier configuration.
      std::string name(topic);
      const auto matches = [&](const auto& each) { return link::matches_mqtt_filter(each, name); };
      if (std::ranges::any_of(patterns_, matches))
        arrived_.push_back({std::string(payload), std::move(name)});
    };
    prefetch_ = options.prefetch;
    connection_ = WEIR_TRY(link::MqttConnection::open(std::move(options), stop));
    // At every connection, since the broker may have forgotten the session.
    return connection_->request_subscriptions(opening.is_preview ? patterns_ : filters);
  }

  Status receive(std::vector<Delivery>& out, std::chrono::milliseconds wait) override {
    for (std::size_t before = SIZE_MAX; std::exchange(before, messages_) != messages_ &&
                                        messages_ < prefetch_ && bytes_ < kBatchBytes;) {
      WEIR_TRY(connection_->keep_alive(messages_ == 0 ? wait : std::chrono::milliseconds()));
    }
    is_granted_ = WEIR_TRY(connection_->is_subscribed());
    std::ranges::move(arrived_, std::back_inserter(out));
    arrived_.clear();
    return {};
  }

  Status acknowledge() override {
    bytes_ = 0;
    return std::exchange(messages_, 0) == 0 ? Status() : connection_->acknowledge();
  }

  bool is_granted() const override { return is_granted_; }

 private:
  std::vector<std::string> patterns_;
  std::vector<Delivery> arrived_;
  std::size_t prefetch_ = 0;
  // Since the last acknowledgement.
  std::size_t messages_ = 0;
  std::size_t bytes_ = 0;
  bool is_granted_ = false;
  std::unique_ptr<link::MqttConnection> connection_;
};

Result<SubscriptionPlan> plan_mqtt_subscription(const SubscriptionSettings& settings) {
  const Settings& own = settings.own;
  const std::string& version = own.text("version");
  std::optional<link::TlsOptions> tls;
  const Address broker = WEIR_TRY(settings.read_url("mqtt", 1883, 8883, tls));
  const link::MqttOptions options{
      .broker = broker,
      .client_id = own.find<std::string>("client_id").value_or(""),
      .username = own.find<std::string>("username"),
      .password = own.find<std::string>("password"),
      .version = version == "auto" ? link::MqttVersion::kEither
                 : version == "5"  ? link::MqttVersion::k5
                                   : link::MqttVersion::k311,
      .tls = tls,
      .prefetch = static_cast<std::uint16_t>(own.get<std::int64_t>("prefetch"))};

  const auto filters = own.get<std::vector<std::string>>("topics");
  if (filters.empty()) return own.blame("topics", "cannot be empty");
  for (const std::string& filter : filters) {
    if (const Status valid = link::check_mqtt_filter(filter); !valid.ok())
      return own.blame("topics", valid.message());
    for (const std::string& earlier : std::span(filters.data(), &filter)) {
      if (!filters_overlap(earlier, filter)) continue;
      return own.blame("topics",
                       fmt::format("{} and {} overlap, so a message could be stored twice",
                                   quote(earlier), quote(filter)));
    }
  }
  SubscriptionPlan plan = settings.plan("mqtt");
  if (!plan.is_persistent && !options.client_id.empty())
    return own.blame("client_id", "is only for a persistent subscription");
  if (plan.is_persistent) {
    plan.end = std::bind_front(end_mqtt_session, options);
    plan.identity = "mqtt " + options.client_id;
  }
  plan.open = [options, filters](
                  const Opening& opening,
                  const std::stop_token& stop) -> Result<std::unique_ptr<link::Receiver>> {
    auto receiver = std::make_unique<MqttReceiver>();
    WEIR_TRY(receiver->open(options, filters, opening, stop));
    return receiver;
  };
  return plan;
}

}  // namespace

SubscriptionKind mqtt_subscription() {
  return {.name = "mqtt",
          .help = "An MQTT 5 or 3.1.1 broker, at QoS 1.",
          .settings = joined(
              {{{.name = "url",
                 .help = "`mqtt://HOST[:1883]` or `mqtts://HOST[:8883]`.",
                 .required = true},
                {.name = "topics",
                 .kind = Setting::Kind::kTextList,
                 .help = "With the wildcards `+` and `#`.",
                 .required = true},
                {.name = "client_id", .help = "The default is unique to the table and its hub."},
                {.name = "version",
                 .preset = "auto",
                 .help = "`auto` tries 5 first.",
                 .choices = {"auto", "5", "3.1.1"}}},
               broker_settings()}),
          .plan = plan_mqtt_subscription};
}

}  // namespace weir::table
