#include "link/kafka_client.h"

namespace weir::link {
namespace {

constexpr int kKafkaStepMilliseconds = 100;

class KafkaPublisher final : public Publisher {
 public:
  KafkaPublisher(const Servers& servers, std::string topic)
      : topic_(std::move(topic)), client_(servers) {}

  Status open(const KafkaAccess& access, const std::string& compression,
              const std::stop_token& stop) {
    WEIR_TRY(client_.open(access,
                          {{"enable.idempotence", "true"},
                           // As Java's producer, so that a key has one partition whoever sends it.
                           {"partitioner", "murmur2_random"},
                           {"compression.type", compression},
                           {"message.timeout.ms", std::to_string(client_.timeout_ms())},
                           // The broker is to judge a size.
                           {"message.max.bytes", "100000000"}},
                          note_delivery));
    return client_.count_partitions(topic_, stop).status();
  }

  bool is_connected() override { return client_.check_connection().ok(); }

  std::vector<Status> publish(std::span<const Publication> messages,
                              const std::stop_token& stop) override {
    results_.assign(messages.size(), RD_KAFKA_RESP_ERR__IN_PROGRESS);
    for (std::size_t i = 0; i < messages.size(); ++i) {
      const rd_kafka_resp_err_t refusal = send(messages[i], results_[i]);
      if (refusal != RD_KAFKA_RESP_ERR_NO_ERROR) results_[i] = refusal;
    }
    // Each message is reported within the timeout.
    while (rd_kafka_flush(client_.get(), kKafkaStepMilliseconds) != RD_KAFKA_RESP_ERR_NO_ERROR) {
      if (stop.stop_requested())
        rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    }
    std::vector<Status> outcomes;
    outcomes.reserve(results_.size());
    for (const rd_kafka_resp_err_t result : results_) outcomes.push_back(outcome_of(result));
    return outcomes;
  }

 private:
  static void note_delivery(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message,
                            void* /*client*/) {
    *static_cast<rd_kafka_resp_err_t*>(message->_private) = message->err;
  }

  rd_kafka_resp_err_t send(const Publication& message, rd_kafka_resp_err_t& result) {
    return rd_kafka_producev(
        client_.get(), RD_KAFKA_V_TOPIC(topic_.c_str()), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
        RD_KAFKA_V_KEY(message.key.data(), message.key.size()),
        RD_KAFKA_V_VALUE(const_cast<char*>(message.body.data()), message.body.size()),
        RD_KAFKA_V_OPAQUE(&result), RD_KAFKA_V_END);
  }

  Status outcome_of(rd_kafka_resp_err_t result) const {
    Status status = client_.check(result);
    if (result == RD_KAFKA_RESP_ERR_INVALID_RECORD)
      return {Code::kInvalid, std::string(status.message())};
    if (result == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
        result == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE)
      return {Code::kTooLarge, std::string(status.message())};
    return status;
  }

  const std::string topic_;
  std::vector<rd_kafka_resp_err_t> results_;
  KafkaClient client_;
};

}  // namespace

Result<std::unique_ptr<Publisher>> open_kafka_publisher(const KafkaAccess& access,
                                                        const std::string& topic,
                                                        const std::string& compression,
                                                        const std::stop_token& stop) {
  auto publisher = std::make_unique<KafkaPublisher>(access.servers, topic);
  WEIR_TRY(publisher->open(access, compression, stop));
  return publisher;
}

}  // namespace weir::link
