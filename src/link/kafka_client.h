#pragma once

#include <librdkafka/rdkafka.h>

#include <map>

#include "link/kafka.h"

namespace weir::link {

// What a producer and a consumer have in common. For one thread at a time.
class KafkaClient {
 public:
  using Properties = std::map<std::string, std::string>;

  explicit KafkaClient(const Servers& servers)
      : servers_(servers.text()), timeout_(servers.timeout) {}
  KafkaClient(const KafkaClient&) = delete;

  // A producer gives `on_delivery`, which is called from `rd_kafka_poll`.
  Status open(const KafkaAccess& access, Properties properties,
              void (*on_delivery)(rd_kafka_t*, const rd_kafka_message_t*, void*) = nullptr);
  rd_kafka_t* get() const { return handle_.get(); }
  int timeout_ms() const { return static_cast<int>(timeout_.count()); }

  // Asks a broker, so it also shows that one can be reached and accepts the login.
  Result<int> count_partitions(const std::string& topic, const std::stop_token& stop);
  // Fails if no broker could be reached at some time since the last call.
  Status check_connection();
  Status check(rd_kafka_resp_err_t result) const;
  Status failure(std::string_view reason) const;

 private:
  static void note_error(rd_kafka_t* handle, int code, const char* reason, void* client);
  static void destroy(rd_kafka_t* handle);

  const std::string servers_;
  const std::chrono::milliseconds timeout_;
  std::string last_error_;
  bool was_cut_off_ = false;
  Owned<rd_kafka_t, destroy> handle_;
};

}  // namespace weir::link
