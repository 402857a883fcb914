#include "collect/opcua/subscriptions.h"

#include "collect/opcua/data_value.h"

namespace weir::collect::opcua {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// Between steps, messages are fetched and stored, so a long list neither starves nor overflows.
constexpr std::size_t kItemsPerStep = 2000;
constexpr UA_UInt32 kChangesPerMessage = 10'000;
constexpr std::size_t kMostPublishes = 10;
constexpr Ticks kKeepAlive = 5s;
// Longer than the session's timeout.
constexpr Ticks kLifetime = 90s;
// After a break, a server sends what it has queued at once. This much silence means it has none.
constexpr Ticks kQueuesAreEmpty = 500ms;
constexpr UA_StatusCode kOverflowBits = 0x0480;

double milliseconds_in(Ticks duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

bool names_no_node(UA_StatusCode code) {
  return UA_StatusCode_isEqualTop(code, UA_STATUSCODE_BADNODEIDUNKNOWN) ||
         UA_StatusCode_isEqualTop(code, UA_STATUSCODE_BADNODEIDINVALID);
}

// Sequence numbers wrap, and skip zero.
std::uint32_t sequence_after(std::uint32_t number) { return std::max(number + 1, 1U); }
bool comes_before(std::uint32_t a, std::uint32_t b) { return static_cast<std::int32_t>(a - b) < 0; }

}  // namespace

Subscriptions::Subscriptions(Session& session, std::span<const Item> items, Sampling sampling)
    : session_(session),
      items_(items),
      sampling_(sampling),
      monitored_(items.size()),
      retry_pause_(500ms, 10s),
      most_publishes_(kMostPublishes) {
  for (std::uint32_t tag = 0; tag < items.size(); ++tag) waiting_[items[tag].poll].push_back(tag);
}

Status Subscriptions::resume(Scan& scan) {
  retry_at_ = {};
  std::vector<std::uint32_t> ids;
  ids.reserve(subscriptions_.size());
  for (const auto& [id, subscription] : subscriptions_) ids.push_back(id);
  for (const std::uint32_t id : ids) {
    doubt(id);
    while (WEIR_TRY(republish_next(id, scan))) continue;
  }
  return {};
}

Status Subscriptions::step(Scan& scan) {
  WEIR_TRY(release_vanished(scan));
  WEIR_TRY(subscribe_some(scan));
  WEIR_TRY(request_messages());
  Channel& channel = session_.channel();
  const Moment began = steady_clock::now();
  WEIR_TRY(channel.await_published(waiting_.empty() ? 250ms : 0ms, scan.stop));
  scan.waited = steady_clock::now() - began;
  while (!channel.published.empty()) {
    const Owned<UA_PublishResponse> reply = std::move(channel.published.front());
    channel.published.pop_front();
    WEIR_TRY(receive(*reply, scan));
  }
  return confirm_doubted(scan);
}

Status Subscriptions::subscribe_some(Scan& scan) {
  if (waiting_.empty() && steady_clock::now() >= retry_at_) {
    for (const auto tag : std::exchange(refused_, {})) waiting_[items_[tag].poll].push_back(tag);
  }
  if (waiting_.empty()) return {};
  auto& [poll, tags] = *waiting_.begin();
  const std::uint32_t id = WEIR_TRY(subscription_with_room(poll, scan));
  const std::size_t room = session_.limits().items_per_subscription - subscriptions_.at(id).size;
  const auto some = std::span(tags).first(std::min({tags.size(), room, kItemsPerStep}));
  if (Status monitored = monitor(id, some, scan); !monitored.ok()) {
    // Which items the server made is unknown, so only a new session is sure to hold each once.
    is_sound_ = false;
    return monitored;
  }
  tags.erase(tags.begin(), tags.begin() + std::ssize(some));
  if (tags.empty()) waiting_.erase(waiting_.begin());
  if (waiting_.empty()) retry_at_ = steady_clock::now() + retry_pause_.next();
  return {};
}

Result<std::uint32_t> Subscriptions::subscription_with_room(Ticks poll, Scan& scan) {
  for (const auto& [id, each] : subscriptions_) {
    if (each.poll == poll && each.size < session_.limits().items_per_subscription) return id;
  }
  const auto periods_in = [&](Ticks time) { return static_cast<UA_UInt32>(time / poll + 1); };
  const auto reply = WEIR_TRY(session_.channel().call<UA_CreateSubscriptionResponse>(
      UA_CreateSubscriptionRequest{
          .requestedPublishingInterval = milliseconds_in(poll),
          .requestedLifetimeCount = std::max(periods_in(kLifetime), 3 * periods_in(kKeepAlive)),
          .requestedMaxKeepAliveCount = periods_in(kKeepAlive),
          .maxNotificationsPerPublish = kChangesPerMessage,
          .publishingEnabled = true},
      scan.stop));
  const UA_StatusCode result = reply->responseHeader.serviceResult;
  if (is_bad(result)) return session_.channel().drop("subscribe at", result);
  subscriptions_[reply->subscriptionId] = {poll};
  return reply->subscriptionId;
}

Status Subscriptions::monitor(std::uint32_t subscription, std::span<const std::uint32_t> tags,
                              Scan& scan) {
  const Resolved resolved(items_, tags, session_.namespaces(), scan);
  refused_.insert(refused_.end(), resolved.unresolved.begin(), resolved.unresolved.end());
  UA_DataChangeFilter filter{.trigger = UA_DATACHANGETRIGGER_STATUSVALUETIMESTAMP};
  UA_MonitoringParameters terms{
      .samplingInterval =
          milliseconds_in(sampling_.interval.value_or(subscriptions_.at(subscription).poll)),
      .queueSize = sampling_.queue_size,
      .discardOldest = true};
  if (sampling_.reports_new_times) {
    UA_ExtensionObject_setValueNoDelete(&terms.filter, &filter,
                                        &UA_TYPES[UA_TYPES_DATACHANGEFILTER]);
  }
  std::vector<UA_MonitoredItemCreateRequest> requests;
  for (std::size_t i = 0; i < resolved.tags.size(); ++i) {
    terms.clientHandle = resolved.tags[i];
    requests.push_back({resolved.nodes[i], UA_MONITORINGMODE_REPORTING, terms});
  }

  const auto create = [&](std::size_t first, std::size_t count) -> Result<UA_StatusCode> {
    const auto reply = WEIR_TRY(session_.channel().call<UA_CreateMonitoredItemsResponse>(
        UA_CreateMonitoredItemsRequest{.subscriptionId = subscription,
                                       .timestampsToReturn = UA_TIMESTAMPSTORETURN_BOTH,
                                       .itemsToCreateSize = count,
                                       .itemsToCreate = &requests[first]},
        scan.stop));
    const UA_StatusCode result = result_of(*reply, count);
    for (std::size_t i = 0; i < count && !is_bad(result); ++i) {
      const std::uint32_t tag = resolved.tags[first + i];
      if (const UA_StatusCode refusal = reply->results[i].statusCode; is_bad(refusal)) {
        refused_.push_back(tag);
        scan.readings.push_back(Reading::fault(tag, status_text(refusal)));
      } else {
        monitored_[tag] = {subscription, reply->results[i].monitoredItemId};
        ++subscriptions_.at(subscription).size;
      }
    }
    return result;
  };
  return session_.in_batches(requests.size(), session_.limits().items, create);
}

// A server need not attach an item to a node that comes back, so such an item is made anew.
Status Subscriptions::release_vanished(Scan& scan) {
  while (!vanished_.empty()) {
    const std::uint32_t tag = vanished_.extract(vanished_.begin()).value();
    Monitored item = std::exchange(monitored_[tag], {});
    if (item.subscription == 0) continue;
    refused_.push_back(tag);
    --subscriptions_.at(item.subscription).size;
    WEIR_TRY(session_.channel().call<UA_DeleteMonitoredItemsResponse>(
        UA_DeleteMonitoredItemsRequest{.subscriptionId = item.subscription,
                                       .monitoredItemIdsSize = 1,
                                       .monitoredItemIds = &item.id},
        scan.stop));
  }
  return {};
}

void Subscriptions::forget(std::uint32_t subscription) {
  subscriptions_.erase(subscription);
  for (std::uint32_t tag = 0; tag < monitored_.size(); ++tag) {
    if (monitored_[tag].subscription != subscription) continue;
    monitored_[tag] = {};
    doubted_.erase(tag);
    waiting_[items_[tag].poll].push_back(tag);
  }
}

Status Subscriptions::request_messages() {
  Channel& channel = session_.channel();
  const std::size_t wanted = std::min(subscriptions_.size() + 2, most_publishes_);
  while (!subscriptions_.empty() && channel.unanswered_publishes() < wanted) {
    WEIR_TRY(channel.publish({.subscriptionAcknowledgementsSize = to_acknowledge_.size(),
                              .subscriptionAcknowledgements = to_acknowledge_.data()}));
    to_acknowledge_.clear();
  }
  return {};
}

Status Subscriptions::receive(const UA_PublishResponse& reply, Scan& scan) {
  const UA_StatusCode result = reply.responseHeader.serviceResult;
  if (result == UA_STATUSCODE_BADTOOMANYPUBLISHREQUESTS) {
    most_publishes_ = std::max<std::size_t>(most_publishes_ - 1, 1);
    return {};
  }
  if (result == UA_STATUSCODE_BADTIMEOUT) return {};
  if (is_bad(result)) {
    is_sound_ = is_sound_ && result != UA_STATUSCODE_BADNOSUBSCRIPTION;
    return session_.channel().drop("read from", result);
  }

  const std::uint32_t id = reply.subscriptionId;
  const UA_NotificationMessage& message = reply.notificationMessage;
  const auto is_behind = [&] {
    return subscriptions_.contains(id) &&
           comes_before(subscriptions_.at(id).next_sequence, message.sequenceNumber);
  };
  // What the server can no longer send again is lost, so that is skipped.
  const std::span available(reply.availableSequenceNumbers, reply.availableSequenceNumbersSize);
  while (is_behind()) {
    if (WEIR_TRY(republish_next(id, scan)) || !subscriptions_.contains(id)) continue;
    std::uint32_t& next = subscriptions_.at(id).next_sequence;
    std::uint32_t resumed = message.sequenceNumber;
    for (const std::uint32_t kept : available) {
      if (comes_before(next, kept) && comes_before(kept, resumed)) resumed = kept;
    }
    next = resumed;
    ++scan.overflows;
    doubt(id);
  }
  if (reply.moreNotifications) confirm_at_ = steady_clock::now() + kQueuesAreEmpty;
  // A keep-alive carries the next number without using it up.
  if (message.notificationDataSize > 0) take(id, message, scan);
  return {};
}

// False if the server does not have that message.
Result<bool> Subscriptions::republish_next(std::uint32_t subscription, Scan& scan) {
  const auto found = subscriptions_.find(subscription);
  if (found == subscriptions_.end()) return false;
  const std::uint32_t next = found->second.next_sequence;
  const auto reply = WEIR_TRY(session_.channel().call<UA_RepublishResponse>(
      UA_RepublishRequest{.subscriptionId = subscription, .retransmitSequenceNumber = next},
      scan.stop));
  const UA_StatusCode result = reply->responseHeader.serviceResult;
  if (result == UA_STATUSCODE_BADSUBSCRIPTIONIDINVALID) forget(subscription);
  if (is_bad(result) || reply->notificationMessage.sequenceNumber != next) return false;
  take(subscription, reply->notificationMessage, scan);
  return true;
}

void Subscriptions::take(std::uint32_t subscription, const UA_NotificationMessage& message,
                         Scan& scan) {
  const auto found = subscriptions_.find(subscription);
  if (found == subscriptions_.end()) return;
  to_acknowledge_.push_back({subscription, message.sequenceNumber});
  if (message.sequenceNumber != found->second.next_sequence) return;
  found->second.next_sequence = sequence_after(message.sequenceNumber);

  for (const auto& part : std::span(message.notificationData, message.notificationDataSize)) {
    // Either it timed out, or another session took it over.
    if (body_of<UA_StatusChangeNotification>(part) != nullptr) return forget(subscription);
    const auto* changes = body_of<UA_DataChangeNotification>(part);
    if (changes == nullptr) continue;
    for (const auto& [tag, value] :
         std::span(changes->monitoredItems, changes->monitoredItemsSize)) {
      if (tag >= items_.size()) continue;
      scan.readings.push_back(to_reading(tag, value, session_.namespaces()));
      if ((value.status & kOverflowBits) == kOverflowBits) ++scan.overflows;
      if (names_no_node(value.status)) vanished_.insert(tag);
      doubted_.erase(tag);
    }
  }
}

void Subscriptions::doubt(std::uint32_t subscription) {
  for (std::uint32_t tag = 0; tag < monitored_.size(); ++tag) {
    if (monitored_[tag].subscription == subscription) doubted_.insert(tag);
  }
  confirm_at_ = steady_clock::now() + kQueuesAreEmpty;
}

Status Subscriptions::confirm_doubted(Scan& scan) {
  if (doubted_.empty() || steady_clock::now() < confirm_at_) return {};
  WEIR_TRY(read_items(session_, items_, std::vector(doubted_.begin(), doubted_.end()), scan));
  doubted_.clear();
  return {};
}

}  // namespace weir::collect::opcua
