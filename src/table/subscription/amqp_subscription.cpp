#include "base/crypto.h"
#include "base/hash.h"
#include "link/http.h"
#include "link/rabbit.h"
#include "table/subscription/subscription.h"

namespace weir::table {
namespace {

using OpenedReceiver = Result<std::unique_ptr<link::Receiver>>;

// Exactly one of `exchange` or `routing_key`, `queue` and `address` says what is wanted.
struct AmqpRoute {
  link::AmqpAccess access;
  std::string broker;
  bool is_old_protocol = false;
  std::string exchange;
  std::string routing_key;
  std::string queue;
  std::string address;

  bool has_exchanges() const { return broker != "activemq" && broker != "artemis"; }
  bool is_by_queue() const { return is_old_protocol || (broker == "rabbitmq" && address.empty()); }
  std::string binding() const { return exchange + '\n' + routing_key + '\n' + address; }

  // For 1.0.
  link::AmqpAccess new_access() const {
    link::AmqpAccess spelled = access;
    if (broker == "rabbitmq" && !access.virtual_host.empty())
      spelled.virtual_host.insert(0, "vhost:");
    return spelled;
  }

  // Another binding gets another name, since the old one would stay beside it.
  std::string name_for(const Opening& opening) const {
    if (opening.lasting_name.empty()) return "weir.passing." + random_guid();
    return fmt::format("{}.{:08x}", opening.lasting_name, hash_bytes(binding()) >> 32);
  }
};

Status refuse_preview() {
  return invalid(
      "a preview would take messages from the queue's consumers; preview its exchange and routing "
      "key, or a sample");
}

// RabbitMQ has no 1.0 address for a binding that lasts, so the queue is always made over 0-9-1,
// which it serves on the same port.
OpenedReceiver open_by_queue(const AmqpRoute& route, const Opening& opening,
                             const std::stop_token& stop) {
  if (opening.is_preview && !route.queue.empty()) return refuse_preview();
  auto connection = WEIR_TRY(link::RabbitConnection::open(route.access));
  const std::string name = route.name_for(opening);
  const std::string& queue = route.queue.empty() ? name : route.queue;
  if (route.queue.empty()) {
    WEIR_TRY(connection->bind_queue(queue, !opening.lasting_name.empty(), route.exchange,
                                    route.routing_key));
  }
  if (route.is_old_protocol) {
    WEIR_TRY(connection->consume(queue));
    return connection;
  }
  std::string address = "/queues/" + link::percent_encode(queue);
  if (connection->major_version() == 3) {
    // It decodes nothing but a slash.
    address = "/amq/queue/";
    for (const char c : queue) address += c == '/' ? "%2F" : std::string(1, c);
  }
  return link::open_amqp_receiver(route.new_access(), {.address = address, .name = name}, stop);
}

link::AmqpSource source_of(const AmqpRoute& route, const Opening& opening) {
  link::AmqpSource source{.name = route.name_for(opening),
                          .is_durable = !opening.lasting_name.empty() && route.queue.empty()};
  if (!route.address.empty() || !route.queue.empty()) {
    source.address = route.address + route.queue;
    source.browses = opening.is_preview;
    if (!route.has_exchanges() && !route.queue.empty()) source.capability = "queue";
  } else if (route.has_exchanges()) {
    source.address = route.exchange;
    source.binding_key = route.routing_key;
  } else {
    source.address = (route.broker == "activemq" ? "topic://" : "") + route.routing_key;
    source.capability = "topic";
  }
  return source;
}

OpenedReceiver open_amqp(const AmqpRoute& route, const Opening& opening,
                         const std::stop_token& stop) {
  if (route.is_by_queue()) return open_by_queue(route, opening, stop);
  if (route.broker == "rabbitmq" && opening.is_preview) return refuse_preview();
  return link::open_amqp_receiver(route.new_access(), source_of(route, opening), stop);
}

Status end_amqp(const AmqpRoute& route, const Opening& opening) {
  if (!route.is_by_queue())
    return link::end_amqp_subscription(route.new_access(), source_of(route, opening));
  return WEIR_TRY(link::RabbitConnection::open(route.access))
      ->delete_queue(route.name_for(opening));
}

Status check_amqp_route(const AmqpRoute& route, const Settings& own) {
  constexpr std::size_t kLongestName = 255;
  for (const std::string_view key : {"exchange", "routing_key", "queue", "virtual_host"}) {
    if (own.has(key) && own.text(key).size() > kLongestName)
      return own.blame(key, fmt::format("has at most {} bytes", kLongestName));
  }
  const bool has_exchanges = route.has_exchanges();
  const bool is_bound = !(route.exchange + route.routing_key).empty();
  if (int{is_bound} + int{!route.queue.empty()} + int{!route.address.empty()} != 1)
    return own.blame("exchange", "give either exchange and routing_key, or queue, or address");
  if (is_bound && has_exchanges == route.exchange.empty()) {
    return own.blame("exchange", has_exchanges ? "a routing_key needs one, such as amq.topic"
                                               : "this broker has none; routing_key names a topic");
  }
  if (route.is_old_protocol &&
      (!route.address.empty() || !has_exchanges || route.broker == "qpidd"))
    return own.blame("protocol", "an address, qpidd and ActiveMQ all need 1.0");
  return {};
}

Result<SubscriptionPlan> plan_amqp(const SubscriptionSettings& settings) {
  const Settings& own = settings.own;
  const auto text = [&](std::string_view key) { return own.find<std::string>(key).value_or(""); };
  std::optional<link::TlsOptions> tls;
  const Address broker = WEIR_TRY(settings.read_url("amqp", 5672, 5671, tls));
  AmqpRoute route{
      .access = {.broker = broker,
                 .username = own.find<std::string>("username"),
                 .password = text("password"),
                 .virtual_host = text("virtual_host"),
                 .tls = tls,
                 .prefetch = static_cast<std::uint16_t>(own.get<std::int64_t>("prefetch"))},
      .broker = text("broker"),
      .exchange = text("exchange"),
      .routing_key = text("routing_key"),
      .queue = text("queue"),
      .address = text("address")};

  route.is_old_protocol =
      text("protocol") == "0-9-1" ||
      (text("protocol") == "auto" && route.broker == "rabbitmq" && route.address.empty());
  WEIR_TRY(check_amqp_route(route, own));
  SubscriptionPlan plan = settings.plan("amqp");
  plan.topic_separator = '.';
  if (plan.is_persistent && route.queue.empty()) {
    plan.end = std::bind_front(end_amqp, route);
    plan.identity = "amqp " + route.binding();
  }
  plan.open = std::bind_front(open_amqp, std::move(route));
  return plan;
}

}  // namespace

SubscriptionKind amqp_subscription() {
  return {
      .name = "amqp",
      .help = "Apache Qpid, RabbitMQ or ActiveMQ, over AMQP 1.0 or 0-9-1.",
      .settings = joined(
          {{{.name = "url",
             .help = "`amqp://HOST[:5672]` or `amqps://HOST[:5671]`.",
             .required = true},
            {.name = "broker",
             .preset = "qpid",
             .help = "Each spells a subscription in its own way. `qpid` suits both of Qpid's.",
             .choices = {"qpid", "qpidd", "broker-j", "rabbitmq", "activemq", "artemis"}},
            {.name = "exchange", .help = "The table gets a queue of its own, bound to this."},
            {.name = "routing_key",
             .help = "Such as `quotes.#`. On ActiveMQ and Artemis, the topic."},
            {.name = "queue",
             .help = "Instead, an existing queue, whose messages the table takes."},
            {.name = "address", .help = "Instead, a 1.0 source address as the broker spells it."},
            {.name = "virtual_host", .help = "The default is the broker's."},
            {.name = "protocol",
             .preset = "auto",
             .help = "`auto` is 0-9-1 for RabbitMQ, which then needs no plugin, and otherwise 1.0.",
             .choices = {"auto", "1.0", "0-9-1"}}},
           broker_settings()}),
      .plan = plan_amqp};
}

}  // namespace weir::table
