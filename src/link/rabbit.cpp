#include "link/rabbit.h"

#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#include <openssl/ssl.h>

#include <mutex>
#include <span>

#include "base/numbers.h"

namespace weir::link {
namespace {

constexpr amqp_channel_t kChannel = 1;
// The library cannot be interrupted, so a stop may wait this long.
constexpr timeval kRabbitPatience{5, 0};

amqp_bytes_t rabbit_bytes(std::string_view text) {
  return {text.size(), const_cast<char*>(text.data())};
}
std::string_view rabbit_text(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}

amqp_table_entry_t table_entry(std::string_view key, std::uint8_t kind) {
  return {rabbit_bytes(key), {.kind = kind}};
}

std::string_view closing_words(const amqp_method_t& method) {
  if (method.id == AMQP_CONNECTION_CLOSE_METHOD)
    return rabbit_text(static_cast<amqp_connection_close_t*>(method.decoded)->reply_text);
  if (method.id == AMQP_CHANNEL_CLOSE_METHOD)
    return rabbit_text(static_cast<amqp_channel_close_t*>(method.decoded)->reply_text);
  return "it ended the subscription";
}

}  // namespace

RabbitConnection::RabbitConnection(const AmqpAccess& access)
    : broker_(access.broker.text()), prefetch_(access.prefetch), state_(amqp_new_connection()) {
  WEIR_CHECK(state_ != nullptr);
}

RabbitConnection::~RabbitConnection() {
  // Without a goodbye, the broker may drop acknowledgements that it has not yet read.
  const timeval brief{1, 0};
  if (amqp_get_sockfd(state_) >= 0 && amqp_set_rpc_timeout(state_, &brief) == AMQP_STATUS_OK)
    amqp_connection_close(state_, AMQP_REPLY_SUCCESS);
  amqp_destroy_connection(state_);
}

Result<std::unique_ptr<RabbitConnection>> RabbitConnection::open(const AmqpAccess& access) {
  std::unique_ptr<RabbitConnection> connection(new RabbitConnection(access));
  WEIR_TRY(connection->connect(access));
  WEIR_TRY(connection->log_in(access));
  return connection;
}

Status RabbitConnection::connect(const AmqpAccess& access) {
  // The library would otherwise tear OpenSSL down under the rest of the program.
  static std::once_flag once;
  std::call_once(once, [] { amqp_set_initialize_ssl_library(0); });
  amqp_socket_t* const socket =
      access.tls ? amqp_ssl_socket_new(state_) : amqp_tcp_socket_new(state_);
  if (socket == nullptr) return check(AMQP_STATUS_NO_MEMORY);
  if (const auto& tls = access.tls) {
    amqp_ssl_socket_set_verify_peer(socket, tls->verify ? 1 : 0);
    amqp_ssl_socket_set_verify_hostname(socket, tls->verify ? 1 : 0);
    if (tls->ca_file.empty()) {
      SSL_CTX_set_default_verify_paths(static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket)));
    } else {
      WEIR_TRY(check(amqp_ssl_socket_set_cacert(socket, tls->ca_file.c_str())));
    }
    if (!tls->key_file.empty()) {
      // Without this, a key that has a passphrase would ask for it on the terminal.
      amqp_ssl_socket_set_key_passwd(socket, "");
      WEIR_TRY(check(
          amqp_ssl_socket_set_key(socket, tls->certificate_file.c_str(), tls->key_file.c_str())));
    }
  }
  amqp_set_handshake_timeout(state_, &kRabbitPatience);
  amqp_set_rpc_timeout(state_, &kRabbitPatience);
  return check(amqp_socket_open_noblock(socket, access.broker.host.c_str(), access.broker.port,
                                        &kRabbitPatience));
}

Status RabbitConnection::log_in(const AmqpAccess& access) {
  // So that the broker says when the queue is deleted.
  amqp_table_entry_t notify = table_entry("consumer_cancel_notify", AMQP_FIELD_KIND_BOOLEAN);
  notify.value.value.boolean = 1;
  amqp_table_entry_t capabilities = table_entry("capabilities", AMQP_FIELD_KIND_TABLE);
  capabilities.value.value.table = {1, &notify};
  const amqp_table_t properties{1, &capabilities};
  const bool is_external = !access.username && access.tls && !access.tls->key_file.empty();
  WEIR_TRY(check(amqp_login_with_properties(
      state_, access.virtual_host.empty() ? "/" : access.virtual_host.c_str(), 0,
      AMQP_DEFAULT_FRAME_SIZE, kAmqpHeartbeat.count(), &properties,
      is_external ? AMQP_SASL_METHOD_EXTERNAL : AMQP_SASL_METHOD_PLAIN,
      access.username.value_or("guest").c_str(),
      access.username ? access.password.c_str() : "guest")));
  amqp_channel_open(state_, kChannel);
  return check_last_call();
}

int RabbitConnection::major_version() const {
  const amqp_table_t* const properties = amqp_get_server_properties(state_);
  for (const amqp_table_entry_t& entry : std::span(properties->entries, properties->num_entries)) {
    if (rabbit_text(entry.key) != "version" || entry.value.kind != AMQP_FIELD_KIND_UTF8) continue;
    const std::string_view version = rabbit_text(entry.value.value.bytes);
    return parse_integer<int>(version.substr(0, version.find('.'))).value_or(0);
  }
  return 0;
}

Status RabbitConnection::bind_queue(const std::string& queue, bool lasting,
                                    const std::string& exchange, const std::string& key) {
  // First, so that a mistake in its name leaves no queue behind.
  amqp_exchange_declare(state_, kChannel, rabbit_bytes(exchange), rabbit_bytes("topic"),
                        /*passive=*/1, 0, 0, 0, amqp_empty_table);
  WEIR_TRY(check_last_call());
  // A passing queue cannot be exclusive, since its consumer may be on another connection, and
  // RabbitMQ 4.3 then wants it durable. It expires if no consumer ever comes.
  amqp_table_entry_t expiry = table_entry("x-expires", AMQP_FIELD_KIND_I32);
  expiry.value.value.i32 = 60'000;
  amqp_queue_declare(state_, kChannel, rabbit_bytes(queue), 0, /*durable=*/1, 0,
                     /*auto_delete=*/lasting ? 0 : 1,
                     lasting ? amqp_empty_table : amqp_table_t{1, &expiry});
  WEIR_TRY(check_last_call());
  amqp_queue_bind(state_, kChannel, rabbit_bytes(queue), rabbit_bytes(exchange), rabbit_bytes(key),
                  amqp_empty_table);
  return check_last_call();
}

Status RabbitConnection::delete_queue(const std::string& queue) {
  amqp_queue_delete(state_, kChannel, rabbit_bytes(queue), 0, 0);
  return check_last_call();
}

Status RabbitConnection::consume(const std::string& queue) {
  amqp_basic_qos(state_, kChannel, 0, prefetch_, 0);
  WEIR_TRY(check_last_call());
  amqp_basic_consume(state_, kChannel, rabbit_bytes(queue), amqp_empty_bytes, 0, /*no_ack=*/0, 0,
                     amqp_empty_table);
  return check_last_call();
}

Status RabbitConnection::receive(std::vector<Delivery>& out, std::chrono::milliseconds wait) {
  timeval patience{wait.count() / 1000, wait.count() % 1000 * 1000};
  for (std::size_t bytes = 0; bytes < kBatchBytes; patience = {}) {
    amqp_maybe_release_buffers(state_);
    amqp_envelope_t envelope;
    const amqp_rpc_reply_t reply = amqp_consume_message(state_, &envelope, &patience, 0);
    if (reply.reply_type == AMQP_RESPONSE_LIBRARY_EXCEPTION) {
      if (reply.library_error == AMQP_STATUS_TIMEOUT) break;
      if (reply.library_error == AMQP_STATUS_UNEXPECTED_STATE) return explain_interruption();
    }
    WEIR_TRY(check(reply));
    const amqp_basic_properties_t& properties = envelope.message.properties;
    const std::string_view body = rabbit_text(envelope.message.body);
    // So RabbitMQ passes on what a 1.0 sender gave as anything but plain bytes.
    const bool is_encoded = (properties._flags & AMQP_BASIC_TYPE_FLAG) != 0 &&
                            rabbit_text(properties.type) == "amqp-1.0";
    out.push_back(is_encoded ? decode_amqp_message(body) : Delivery{std::string(body)});
    out.back().topic = rabbit_text(envelope.routing_key);
    bytes += body.size();
    last_tag_ = envelope.delivery_tag;
    amqp_destroy_envelope(&envelope);
  }
  return {};
}

Status RabbitConnection::acknowledge() {
  if (last_tag_ == 0) return {};
  return check(amqp_basic_ack(state_, kChannel, std::exchange(last_tag_, 0), /*multiple=*/1));
}

Status RabbitConnection::explain_interruption() {
  amqp_frame_t frame{};
  WEIR_TRY(check(amqp_simple_wait_frame_noblock(state_, &frame, &kRabbitPatience)));
  return check({AMQP_RESPONSE_SERVER_EXCEPTION,
                frame.frame_type == AMQP_FRAME_METHOD ? frame.payload.method : amqp_method_t{}});
}

Status RabbitConnection::check(const amqp_rpc_reply_t& reply) const {
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return {};
  if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION)
    return check(reply.library_error < 0 ? reply.library_error : AMQP_STATUS_CONNECTION_CLOSED);
  return error(Code::kUnavailable, "the broker at {} says: {}", broker_,
               closing_words(reply.reply));
}

Status RabbitConnection::check_last_call() const { return check(amqp_get_rpc_reply(state_)); }

Status RabbitConnection::check(int result) const {
  if (result >= AMQP_STATUS_OK) return {};
  return error(Code::kUnavailable, "no connection to the broker at {}: {}", broker_,
               amqp_error_string2(result));
}

}  // namespace weir::link
