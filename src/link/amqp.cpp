#include "link/amqp.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <proton/connection_driver.h>
#include <proton/engine.h>
#include <proton/sasl.h>
#include <proton/ssl.h>
#include <unistd.h>

#include <system_error>

namespace weir::link {
namespace {

using std::chrono::milliseconds;
using AmqpClock = std::chrono::steady_clock;

constexpr milliseconds kAmqpStep{100};

pn_bytes_t bytes_of(std::string_view text) { return pn_bytes(text.size(), text.data()); }

// Broker-J ignores the filter that does not fit the exchange, and qpidd takes the first. So both
// are sent, the topic's first.
void put_binding_filters(pn_data_t* filters, const std::string& key) {
  pn_data_put_map(filters);
  pn_data_enter(filters);
  for (const std::string_view kind : {"topic", "direct"}) {
    pn_data_put_symbol(filters, bytes_of(kind));
    pn_data_put_described(filters);
    pn_data_enter(filters);
    pn_data_put_symbol(filters,
                       bytes_of(fmt::format("apache.org:legacy-amqp-{}-binding:string", kind)));
    pn_data_put_string(filters, bytes_of(key));
    pn_data_exit(filters);
  }
  pn_data_exit(filters);
}

class ProtonReceiver final : public Receiver {
 public:
  explicit ProtonReceiver(const AmqpAccess& access)
      : broker_(access.broker.text()), prefetch_(access.prefetch) {
    WEIR_CHECK(pn_connection_driver_init(&driver_, nullptr, nullptr) == 0);
  }
  ProtonReceiver(const ProtonReceiver&) = delete;

  ~ProtonReceiver() override {
    // Not the link: closing that would end a durable subscription.
    pn_connection_close(driver_.connection);
    if (socket_ >= 0) {
      send_output();
      ::close(socket_);
    }
    pn_connection_driver_destroy(&driver_);
  }

  Status open(const AmqpAccess& access, const AmqpSource& source, const std::stop_token& stop) {
    const auto deadline = AmqpClock::now() + kAmqpPatience;
    const auto is_late = [&] { return stop.stop_requested() || AmqpClock::now() > deadline; };
    WEIR_TRY(prepare_connection(access, source));
    prepare_link(source);
    WEIR_TRY(connect(access.broker, is_late));
    // A broker that refuses the link attaches it without a source, and then says why.
    pn_terminus_t* const granted = pn_link_remote_source(link_);
    std::vector<Delivery> none;
    while (pn_terminus_get_type(granted) == PN_UNSPECIFIED ||
           pn_terminus_get_address(granted) == nullptr) {
      if (is_late()) return unreachable("it does not grant the subscription");
      WEIR_TRY(receive(none, milliseconds(10)));
    }
    pn_data_t* const filters = pn_terminus_filter(granted);
    pn_data_rewind(filters);
    if (!source.binding_key.empty() && !(pn_data_next(filters) && pn_data_get_map(filters) > 0)) {
      return invalid(
          "the broker at {} ignores the routing key for {}; check the kind of broker, and give "
          "none for a fanout exchange",
          broker_, source.address);
    }
    if (source.browses && pn_terminus_get_distribution_mode(granted) != PN_DIST_MODE_COPY)
      return invalid("the broker at {} cannot show {} without consuming it", broker_,
                     source.address);
    return {};
  }

  void close_link() {
    pn_link_close(link_);
    // It fails once the broker has closed its end too.
    std::vector<Delivery> none;
    static_cast<void>(receive(none, kAmqpPatience));
  }

  Status receive(std::vector<Delivery>& out, milliseconds wait) override {
    const std::size_t before = out.size();
    const auto deadline = AmqpClock::now() + wait;
    for (std::size_t bytes = 0; bytes < kBatchBytes;) {
      WEIR_TRY(handle_events(out));
      send_output();
      const std::size_t count = read_input();
      bytes += count;
      if (count > 0 || pn_connection_driver_has_event(&driver_)) continue;
      const auto left = std::chrono::ceil<milliseconds>(deadline - AmqpClock::now());
      if (out.size() > before || left <= milliseconds::zero()) return {};
      const bool has_output = pn_connection_driver_write_buffer(&driver_).size > 0;
      await(static_cast<short>(POLLIN | (has_output ? POLLOUT : 0)), left);
    }
    return handle_events(out);
  }

  Status acknowledge() override {
    for (pn_delivery_t* delivery : std::exchange(unsettled_, {})) {
      pn_delivery_update(delivery, PN_ACCEPTED);
      pn_delivery_settle(delivery);
    }
    pn_link_flow(link_, prefetch_ - pn_link_credit(link_));
    send_output();
    return {};
  }

 private:
  Status unreachable(std::string_view cause) const {
    return error(Code::kUnavailable, "no connection to the broker at {}: {}", broker_, cause);
  }

  Status start_tls(const TlsOptions& tls, const std::string& host) {
    const std::unique_ptr<pn_ssl_domain_t, void (*)(pn_ssl_domain_t*)> domain(
        pn_ssl_domain(PN_SSL_MODE_CLIENT), pn_ssl_domain_free);
    const bool is_set =
        domain &&
        (tls.ca_file.empty() ||
         pn_ssl_domain_set_trusted_ca_db(domain.get(), tls.ca_file.c_str()) == 0) &&
        (tls.key_file.empty() ||
         pn_ssl_domain_set_credentials(domain.get(), tls.certificate_file.c_str(),
                                       tls.key_file.c_str(), "") == 0) &&
        pn_ssl_domain_set_peer_authentication(
            domain.get(), tls.verify ? PN_SSL_VERIFY_PEER_NAME : PN_SSL_ANONYMOUS_PEER, nullptr) ==
            0 &&
        pn_ssl_init(pn_ssl(driver_.transport), domain.get(), nullptr) == 0 &&
        pn_ssl_set_peer_hostname(pn_ssl(driver_.transport), host.c_str()) == 0;
    return is_set ? Status() : unreachable("a certificate or key file cannot be read");
  }

  Status prepare_connection(const AmqpAccess& access, const AmqpSource& source) {
    pn_connection_t* const connection = driver_.connection;
    pn_connection_set_container(connection, source.name.c_str());
    pn_connection_set_hostname(
        connection,
        (access.virtual_host.empty() ? access.broker.host : access.virtual_host).c_str());
    if (access.username) {
      pn_connection_set_user(connection, access.username->c_str());
      pn_connection_set_password(connection, access.password.c_str());
    }
    pn_sasl_t* const sasl = pn_sasl(driver_.transport);
    pn_sasl_set_allow_insecure_mechs(sasl, true);
    pn_sasl_allowed_mechs(sasl, access.username ? "PLAIN" : "EXTERNAL ANONYMOUS");
    pn_transport_set_idle_timeout(driver_.transport, milliseconds(2 * kAmqpHeartbeat).count());
    if (access.tls) WEIR_TRY(start_tls(*access.tls, access.broker.host));
    pn_connection_driver_bind(&driver_);
    pn_connection_open(connection);
    return {};
  }

  void prepare_link(const AmqpSource& source) {
    pn_session_t* const session = pn_session(driver_.connection);
    pn_session_open(session);
    link_ = pn_receiver(session, source.name.c_str());
    pn_terminus_t* const terminus = pn_link_source(link_);
    pn_terminus_set_address(terminus, source.address.c_str());
    if (source.is_durable) {
      pn_terminus_set_durability(terminus, PN_DELIVERIES);
      pn_terminus_set_expiry_policy(terminus, PN_EXPIRE_NEVER);
    }
    if (source.browses) pn_terminus_set_distribution_mode(terminus, PN_DIST_MODE_COPY);
    if (!source.binding_key.empty())
      put_binding_filters(pn_terminus_filter(terminus), source.binding_key);
    if (!source.capability.empty())
      pn_data_put_symbol(pn_terminus_capabilities(terminus), bytes_of(source.capability));
    // Otherwise a broker may forget a message as it sends it.
    pn_link_set_snd_settle_mode(link_, PN_SND_UNSETTLED);
    pn_link_open(link_);
  }

  template <typename IsLate>
  Status connect(const Address& broker, IsLate is_late) {
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const int lookup =
        ::getaddrinfo(broker.host.c_str(), std::to_string(broker.port).c_str(), &wanted, &found);
    if (lookup != 0) return unreachable(::gai_strerror(lookup));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
    int failure = 0;
    for (const addrinfo* next = found; next != nullptr; next = next->ai_next) {
      socket_ = ::socket(next->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
      failure =
          socket_ >= 0 && ::connect(socket_, next->ai_addr, next->ai_addrlen) == 0 ? 0 : errno;
      while (failure == EINPROGRESS) {
        socklen_t size = sizeof failure;
        if (is_late()) failure = ETIMEDOUT;
        if (await(POLLOUT, kAmqpStep)) ::getsockopt(socket_, SOL_SOCKET, SO_ERROR, &failure, &size);
      }
      const int on = 1;
      if (failure == 0 && ::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0)
        return {};
      if (socket_ >= 0) ::close(std::exchange(socket_, -1));
    }
    return unreachable(std::generic_category().message(failure));
  }

  bool await(short events, milliseconds wait) const {
    pollfd waiting{socket_, events};
    return ::poll(&waiting, 1, static_cast<int>(wait.count())) > 0;
  }

  void send_output() {
    const auto now = std::chrono::floor<milliseconds>(AmqpClock::now().time_since_epoch());
    pn_transport_tick(driver_.transport, now.count());
    for (pn_bytes_t bytes; (bytes = pn_connection_driver_write_buffer(&driver_)).size > 0;) {
      const ssize_t sent = ::send(socket_, bytes.start, bytes.size, MSG_NOSIGNAL);
      if (sent < 0 && errno != EAGAIN) pn_connection_driver_write_close(&driver_);
      if (sent < 0) return;
      pn_connection_driver_write_done(&driver_, sent);
    }
  }

  std::size_t read_input() {
    const pn_rwbytes_t room = pn_connection_driver_read_buffer(&driver_);
    if (room.size == 0) return 0;
    const ssize_t count = ::recv(socket_, room.start, room.size, 0);
    if (count > 0) {
      pn_connection_driver_read_done(&driver_, count);
      return count;
    }
    if (count == 0 || errno != EAGAIN) pn_connection_driver_close(&driver_);
    return 0;
  }

  void take(pn_delivery_t* delivery, std::vector<Delivery>& out) {
    if (delivery != pn_link_current(link_)) return;
    if (pn_delivery_aborted(delivery)) {
      partial_.clear();
      return pn_delivery_settle(delivery);
    }
    const std::size_t size = partial_.size();
    partial_.resize(size + pn_delivery_pending(delivery));
    pn_link_recv(link_, partial_.data() + size, partial_.size() - size);
    // What is past the limit is read and dropped, so that the message can be set aside.
    const bool is_too_large = partial_.size() > limits::kBodyBytes;
    if (is_too_large) partial_.resize(limits::kBodyBytes + 1);
    if (pn_delivery_partial(delivery)) return;
    out.push_back(is_too_large ? Delivery{partial_} : decode_amqp_message(partial_));
    partial_.clear();
    unsettled_.push_back(delivery);
    pn_link_advance(link_);
  }

  Status ended(pn_condition_t* condition) const {
    if (!pn_condition_is_set(condition)) return unreachable("it ended the subscription");
    const char* const description = pn_condition_get_description(condition);
    return unreachable(fmt::format("{} ({})", description != nullptr ? description : "it refused",
                                   pn_condition_get_name(condition)));
  }

  Status handle_events(std::vector<Delivery>& out) {
    while (pn_event_t* const event = pn_connection_driver_next_event(&driver_)) {
      switch (pn_event_type(event)) {
        case PN_DELIVERY:
          take(pn_event_delivery(event), out);
          break;
        case PN_LINK_REMOTE_CLOSE:
        case PN_LINK_REMOTE_DETACH:
          return ended(pn_link_remote_condition(link_));
        case PN_SESSION_REMOTE_CLOSE:
          return ended(pn_session_remote_condition(pn_link_session(link_)));
        case PN_CONNECTION_REMOTE_CLOSE:
          return ended(pn_connection_remote_condition(driver_.connection));
        case PN_TRANSPORT_ERROR:
        case PN_TRANSPORT_CLOSED:
          return ended(pn_transport_condition(driver_.transport));
        default:
          break;
      }
    }
    return {};
  }

  const std::string broker_;
  const int prefetch_;
  pn_connection_driver_t driver_{};
  pn_link_t* link_ = nullptr;
  int socket_ = -1;
  std::string partial_;
  std::vector<pn_delivery_t*> unsettled_;
};

}  // namespace

Result<std::unique_ptr<Receiver>> open_amqp_receiver(const AmqpAccess& access,
                                                     const AmqpSource& source,
                                                     const std::stop_token& stop) {
  auto receiver = std::make_unique<ProtonReceiver>(access);
  WEIR_TRY(receiver->open(access, source, stop));
  // This gives the first credit.
  WEIR_TRY(receiver->acknowledge());
  return receiver;
}

Status end_amqp_subscription(const AmqpAccess& access, const AmqpSource& source) {
  ProtonReceiver receiver(access);
  WEIR_TRY(receiver.open(access, source, {}));
  receiver.close_link();
  return {};
}

}  // namespace weir::link
