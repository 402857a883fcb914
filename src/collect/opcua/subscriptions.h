#pragma once

#include <map>
#include <set>

#include "base/health.h"
#include "collect/opcua/items.h"

namespace weir::collect::opcua {

struct Sampling {
  std::optional<Ticks> interval;  // Without it, each tag's poll.
  std::uint32_t queue_size = 0;
  bool reports_new_times = false;
};

// The subscriptions of one session, one or more for each poll rate. It runs the Publish service
// itself, because the library neither asks again for missed messages nor lets them be acknowledged
// only once they are stored.
class Subscriptions {
 public:
  // Both must outlive it.
  Subscriptions(Session& session, std::span<const Item> items, Sampling sampling);

  // After a break that the session survived: fetches what was sent meanwhile.
  Status resume(Scan& scan);
  // False once it is unsure what the server holds; then the session must be closed.
  bool is_sound() const { return is_sound_; }
  // Subscribes to some more items, and waits briefly for changes. What it reports is acknowledged
  // by the next call.
  Status step(Scan& scan);

 private:
  using Moment = std::chrono::steady_clock::time_point;

  struct Subscription {
    Ticks poll{};
    std::size_t size = 0;
    std::uint32_t next_sequence = 1;
  };
  struct Monitored {
    std::uint32_t subscription = 0;  // Zero while it is not monitored.
    std::uint32_t id = 0;
  };

  Status subscribe_some(Scan& scan);
  Result<std::uint32_t> subscription_with_room(Ticks poll, Scan& scan);
  Status monitor(std::uint32_t subscription, std::span<const std::uint32_t> tags, Scan& scan);
  Status release_vanished(Scan& scan);
  void forget(std::uint32_t subscription);

  Status request_messages();
  Status receive(const UA_PublishResponse& reply, Scan& scan);
  Result<bool> republish_next(std::uint32_t subscription, Scan& scan);
  void take(std::uint32_t subscription, const UA_NotificationMessage& message, Scan& scan);
  void doubt(std::uint32_t subscription);
  Status confirm_doubted(Scan& scan);

  Session& session_;
  const std::span<const Item> items_;
  const Sampling sampling_;
  std::map<std::uint32_t, Subscription> subscriptions_;  // By the server's id.
  std::vector<Monitored> monitored_;                     // By tag.

  std::map<Ticks, std::vector<std::uint32_t>> waiting_;  // To be monitored, by poll.
  std::vector<std::uint32_t> refused_;                   // To wait again at `retry_at_`.
  std::set<std::uint32_t> vanished_;                     // Monitored, but their nodes are gone.
  Backoff retry_pause_;
  Moment retry_at_;

  // Silence means "unchanged" only on an unbroken subscription. After a break these are read at
  // `confirm_at_`, unless a change has come by then.
  std::set<std::uint32_t> doubted_;
  Moment confirm_at_;

  std::vector<UA_SubscriptionAcknowledgement> to_acknowledge_;
  std::size_t most_publishes_;
  bool is_sound_ = true;
};

}  // namespace weir::collect::opcua
