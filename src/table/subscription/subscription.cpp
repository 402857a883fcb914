#include "table/subscription/subscription.h"

#include "base/text.h"
#include "push/connection_settings.h"

namespace weir::table {

const std::vector<SubscriptionKind>& subscription_kinds() {
  static const std::vector<SubscriptionKind> all{amqp_subscription(), mqtt_subscription(),
                                                 kafka_subscription(), nats_subscription(),
                                                 streams_subscription()};
  return all;
}

SettingList shared_subscription_settings() {
  using Kind = Setting::Kind;
  return {
      {"persistent", Kind::kBoolean, "true",
       "Always on, and durable at the broker. `false` misses what is sent while nobody looks."},
      {.name = "idle_timeout",
       .kind = Kind::kDuration,
       .preset = "5m",
       .help = "One that is not persistent is dropped once nobody has looked for this long.",
       .least = 100,
       .most = 31'536'000'000},
      {"min_free_memory", Kind::kSize, "128MB",
       "With less memory than this available on the machine, it is dropped after a second."},
  };
}

SettingList broker_settings() {
  return joined({{{.name = "username", .help = "For the broker."},
                  {.name = "password", .help = "Needs a username.", .secret = true},
                  {.name = "prefetch",
                   .kind = Setting::Kind::kInteger,
                   .preset = "2000",
                   .help = "How many messages may be unacknowledged, and so share one sync.",
                   .least = 1,
                   .most = UINT16_MAX}},
                 shared_subscription_settings(),
                 push::tls_settings()});
}

Result<Address> SubscriptionSettings::read_url(std::string_view scheme, std::uint16_t port,
                                               std::uint16_t tls_port,
                                               std::optional<link::TlsOptions>& tls) const {
  const std::string_view url = trim(own.text("url"));
  const std::string secure = std::string(scheme) + "s";
  const bool has_tls = same_word(url.substr(0, secure.size()), secure);
  const link::TlsOptions files = WEIR_TRY(push::read_tls({table, own, own, "", folder}));
  if (has_tls) tls = files;
  if (!has_tls && !(files.ca_file + files.key_file).empty())
    return own.blame("url",
                     fmt::format("certificates need an address that starts with {}://", secure));
  if (own.has("password") && !own.has("username")) return own.blame("password", "needs a username");
  return own.check("url",
                   has_tls ? parse_url(url, secure, tls_port) : parse_url(url, scheme, port));
}

SubscriptionPlan SubscriptionSettings::plan(std::string_view type) const {
  return {.type = type,
          .is_persistent = own.get<bool>("persistent"),
          .idle_timeout = own.get<Ticks>("idle_timeout"),
          .min_free_memory = own.get<std::int64_t>("min_free_memory")};
}

}  // namespace weir::table
