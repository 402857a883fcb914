#pragma once

#include <functional>
#include <memory>
#include <set>
#include <stop_token>

#include "base/address.h"
#include "base/settings.h"
#include "link/link.h"
#include "link/receiver.h"
#include "store/namespace.h"

namespace weir::table {

using link::Delivery;

// What a subscription is opened for.
struct Opening {
  // The same at every start, and unique to the table and its hub. Empty for a subscription that is
  // to end with its connection.
  std::string lasting_name;
  // Then it must take no message from another consumer, or fail.
  bool is_preview = false;
  // Null outside a hub.
  const store::Namespace* space = nullptr;
  // Removes the table's rows with other ids than these.
  std::function<Status(const std::set<std::string>&)> keep_only;
};

struct SubscriptionPlan {
  std::string_view type;
  char topic_separator = '/';
  std::function<Result<std::unique_ptr<link::Receiver>>(const Opening&, const std::stop_token&)>
      open;
  // Set if something lasts at the broker: removes that, given the lasting name.
  std::function<Status(const Opening&)> end;
  // Differs between two plans of one table that do not share what lasts.
  std::string identity;
  bool is_persistent = true;
  Ticks idle_timeout{};
  std::int64_t min_free_memory = 0;
};

struct SubscriptionSettings {
  const Settings& table;
  const Settings& own;
  const std::string& folder;

  // For a `url` that starts with `scheme`, or with that and an s. `tls` is then set.
  Result<Address> read_url(std::string_view scheme, std::uint16_t port, std::uint16_t tls_port,
                           std::optional<link::TlsOptions>& tls) const;
  // With what `shared_subscription_settings` say.
  SubscriptionPlan plan(std::string_view type) const;
};

struct SubscriptionKind {
  std::string_view name;
  std::string_view help;
  SettingList settings;
  Result<SubscriptionPlan> (*plan)(const SubscriptionSettings&);
  // For a table that gives none. The first is its id.
  std::vector<Cells> usual_columns;
};

const std::vector<SubscriptionKind>& subscription_kinds();

// Whether it persists, and when it is dropped if not.
SettingList shared_subscription_settings();
// Those, and the login, prefetch and TLS.
SettingList broker_settings();

SubscriptionKind amqp_subscription();
SubscriptionKind mqtt_subscription();
SubscriptionKind kafka_subscription();
SubscriptionKind nats_subscription();
SubscriptionKind streams_subscription();

}  // namespace weir::table
