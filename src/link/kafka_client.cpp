#include "link/kafka_client.h"

#include <array>

#include "base/text.h"

namespace weir::link {

Status check_kafka_topic(std::string_view topic) {
  constexpr std::size_t kLongest = 249;
  const auto is_allowed = [](char c) {
    return is_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || c == '.' ||
           c == '_' || c == '-';
  };
  if (!topic.empty() && topic.size() <= kLongest && std::ranges::all_of(topic, is_allowed))
    return {};
  return invalid("a Kafka topic has 1 to {} letters, digits, dots, underscores and hyphens",
                 kLongest);
}

Status KafkaClient::open(const KafkaAccess& access, Properties properties,
                         void (*on_delivery)(rd_kafka_t*, const rd_kafka_message_t*, void*)) {
  const Servers& servers = access.servers;
  const bool has_login = !servers.username.empty();
  properties.insert({{"bootstrap.servers", servers_},
                     {"client.id", "weir"},
                     {"allow.auto.create.topics", "false"},
                     {"socket.keepalive.enable", "true"},
                     {"socket.nagle.disable", "true"},
                     {"socket.timeout.ms", std::to_string(timeout_ms())},
                     {"security.protocol", fmt::format("{}{}", has_login ? "sasl_" : "",
                                                       servers.tls ? "ssl" : "plaintext")}});
  if (has_login) {
    properties.insert({{"sasl.mechanism", access.mechanism},
                       {"sasl.username", servers.username},
                       {"sasl.password", servers.password}});
  }
  if (const auto& tls = servers.tls) {
    properties.insert({{"enable.ssl.certificate.verification", tls->verify ? "true" : "false"},
                       {"ssl.endpoint.identification.algorithm", tls->verify ? "https" : "none"}});
    if (!tls->ca_file.empty()) properties["ssl.ca.location"] = tls->ca_file;
    if (!tls->key_file.empty()) {
      properties.insert({{"ssl.certificate.location", tls->certificate_file},
                         {"ssl.key.location", tls->key_file}});
    }
  }

  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> config(rd_kafka_conf_new());
  std::array<char, 512> reason{};
  for (const auto& [name, value] : properties) {
    if (rd_kafka_conf_set(config.get(), name.c_str(), value.c_str(), reason.data(),
                          reason.size()) != RD_KAFKA_CONF_OK)
      return failure(reason.data());
  }
  rd_kafka_conf_set_opaque(config.get(), this);
  rd_kafka_conf_set_log_cb(config.get(), nullptr);
  rd_kafka_conf_set_error_cb(config.get(), note_error);
  if (on_delivery != nullptr) rd_kafka_conf_set_dr_msg_cb(config.get(), on_delivery);
  handle_.reset(rd_kafka_new(on_delivery != nullptr ? RD_KAFKA_PRODUCER : RD_KAFKA_CONSUMER,
                             config.get(), reason.data(), reason.size()));
  if (!handle_) return failure(reason.data());
  std::ignore = config.release();  // The handle has taken it.
  return {};
}

void KafkaClient::destroy(rd_kafka_t* handle) {
  // There is no group to leave, and trying would wait for a broker that may be down.
  rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

void KafkaClient::note_error(rd_kafka_t* /*handle*/, int code, const char* reason, void* client) {
  KafkaClient& self = *static_cast<KafkaClient*>(client);
  if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    self.was_cut_off_ = true;
    return;
  }
  // The timing at its end would make each attempt look like a new fault.
  const std::string_view text = reason;
  self.last_error_ = text.substr(0, text.rfind(" (after "));
}

Status KafkaClient::check_connection() {
  rd_kafka_poll(get(), 0);
  if (!std::exchange(was_cut_off_, false)) return {};
  return failure(last_error_.empty() ? "no broker can be reached" : std::exchange(last_error_, ""));
}

Result<int> KafkaClient::count_partitions(const std::string& topic, const std::stop_token& stop) {
  const Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> handle(
      rd_kafka_topic_new(get(), topic.c_str(), nullptr));
  if (!handle) return check(rd_kafka_last_error());
  const auto deadline = std::chrono::steady_clock::now() + timeout_;
  // A request cannot be interrupted, so they start short.
  for (int patience_ms = 250;; patience_ms = std::min(2 * patience_ms, 4'000)) {
    const rd_kafka_metadata_t* metadata = nullptr;
    const rd_kafka_resp_err_t result =
        rd_kafka_metadata(get(), 0, handle.get(), &metadata, patience_ms);
    if (result == RD_KAFKA_RESP_ERR_NO_ERROR) {
      const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> owner(metadata);
      WEIR_TRY(
          check(metadata->topic_cnt == 1 ? metadata->topics->err : RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC)
              .with_context("topic " + quote(topic)));
      return metadata->topics->partition_cnt;
    }
    WEIR_TRY(check_connection());
    if (stop.stop_requested() || std::chrono::steady_clock::now() >= deadline)
      return last_error_.empty() ? check(result) : failure(last_error_);
  }
}

Status KafkaClient::check(rd_kafka_resp_err_t result) const {
  if (result == RD_KAFKA_RESP_ERR_NO_ERROR) return {};
  return failure(rd_kafka_err2str(result));
}

Status KafkaClient::failure(std::string_view reason) const {
  return error(Code::kUnavailable, "Kafka at {}: {}", servers_, as_utf8(reason));
}

}  // namespace weir::link
