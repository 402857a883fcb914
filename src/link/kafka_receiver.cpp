#include "base/text.h"
#include "link/kafka_client.h"

namespace weir::link {
namespace {

using KafkaPartitions =
    Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using KafkaQueue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;

class KafkaReceiver final : public Receiver {
 public:
  KafkaReceiver(const Servers& servers, KafkaSource source, std::stop_token stop)
      : source_(std::move(source)), stop_(std::move(stop)), client_(servers) {}

  Status open(const KafkaAccess& access) {
    WEIR_TRY(client_.open(access, {{"group.id", source_.group},
                                   {"enable.auto.commit", "false"},
                                   {"auto.offset.reset", "earliest"},
                                   {"check.crcs", "true"},
                                   // A commit waits behind a fetch on the same connection.
                                   {"fetch.wait.max.ms", "100"}}));
    commits_.reset(rd_kafka_queue_new(client_.get()));
    return {};
  }

  Status rewind() {
    const KafkaPartitions all(rd_kafka_topic_partition_list_new(0));
    for (const std::string& topic : source_.topics) {
      const int count = WEIR_TRY(client_.count_partitions(topic, stop_));
      for (int partition = 0; partition < count; ++partition)
        rd_kafka_topic_partition_list_add(all.get(), topic.c_str(), partition)->offset = 0;
    }
    return commit(all.get());
  }

  Status receive(std::vector<Delivery>& out, std::chrono::milliseconds wait) override {
    WEIR_TRY(client_.check_connection());
    if (std::chrono::steady_clock::now() >= next_look_) WEIR_TRY(assign_new_partitions());
    std::size_t bytes = 0;
    for (std::int64_t count = 0; count < source_.prefetch && bytes < kBatchBytes; ++count) {
      const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message(
          rd_kafka_consumer_poll(client_.get(), count == 0 ? static_cast<int>(wait.count()) : 0));
      if (!message) break;
      if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR)
        return client_.failure(rd_kafka_message_errstr(message.get()));
      std::string topic = rd_kafka_topic_name(message->rkt);
      if (message->key_len > 0)
        topic += '/' + as_utf8({static_cast<const char*>(message->key), message->key_len});
      const std::string_view body(static_cast<const char*>(message->payload), message->len);
      out.push_back({std::string(body), std::move(topic)});
      bytes += body.size();
      owes_commit_ = source_.is_lasting;
    }
    return {};
  }

  // The library keeps, for each partition, the offset after the last message that it has given.
  Status acknowledge() override {
    return std::exchange(owes_commit_, false) ? commit(nullptr) : Status();
  }

 private:
  Status commit(const rd_kafka_topic_partition_list_t* offsets) {
    WEIR_TRY(client_.check(
        rd_kafka_commit_queue(client_.get(), offsets, commits_.get(), nullptr, nullptr)));
    constexpr int kStepMilliseconds = 100;
    for (int waited = 0; waited < client_.timeout_ms(); waited += kStepMilliseconds) {
      const Owned<rd_kafka_event_t, rd_kafka_event_destroy> answer(
          rd_kafka_queue_poll(commits_.get(), kStepMilliseconds));
      if (answer) {
        return client_.check(rd_kafka_event_error(answer.get()))
            .with_context("group " + quote(source_.group));
      }
      if (stop_.stop_requested()) break;
    }
    return client_.failure("no answer to a commit of offsets in time");
  }

  Status assign_new_partitions() {
    const KafkaPartitions added(rd_kafka_topic_partition_list_new(0));
    for (const std::string& topic : source_.topics) {
      const int count = WEIR_TRY(client_.count_partitions(topic, stop_));
      const bool is_first_look = !assigned_.contains(topic);
      for (int& partition = assigned_[topic]; partition < count; ++partition) {
        std::int64_t offset =
            source_.is_lasting ? RD_KAFKA_OFFSET_STORED : RD_KAFKA_OFFSET_BEGINNING;
        // Asked now, since the library would look for the end at some later time.
        if (std::int64_t oldest = 0; !source_.is_lasting && is_first_look) {
          WEIR_TRY(client_.check(rd_kafka_query_watermark_offsets(
              client_.get(), topic.c_str(), partition, &oldest, &offset, client_.timeout_ms())));
        }
        rd_kafka_topic_partition_list_add(added.get(), topic.c_str(), partition)->offset = offset;
      }
    }
    next_look_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(client_.timeout_ms());
    if (added->cnt == 0) return {};
    const Owned<rd_kafka_error_t, rd_kafka_error_destroy> refusal(
        rd_kafka_incremental_assign(client_.get(), added.get()));
    return refusal ? client_.failure(rd_kafka_error_string(refusal.get())) : Status();
  }

  const KafkaSource source_;
  const std::stop_token stop_;
  KafkaClient client_;
  KafkaQueue commits_;
  std::map<std::string, int> assigned_;              // How many partitions of each topic.
  std::chrono::steady_clock::time_point next_look_;  // At first, long past.
  bool owes_commit_ = false;
};

}  // namespace

Result<std::unique_ptr<Receiver>> open_kafka_receiver(const KafkaAccess& access,
                                                      const KafkaSource& source,
                                                      const std::stop_token& stop) {
  auto receiver = std::make_unique<KafkaReceiver>(access.servers, source, stop);
  WEIR_TRY(receiver->open(access));
  return receiver;
}

Status rewind_kafka_group(const KafkaAccess& access, const KafkaSource& source) {
  KafkaReceiver receiver(access.servers, source, {});
  WEIR_TRY(receiver.open(access));
  return receiver.rewind();
}

}  // namespace weir::link
