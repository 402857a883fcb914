#pragma once

#include "link/publisher.h"
#include "link/receiver.h"
#include "link/servers.h"

namespace weir::link {

struct KafkaAccess {
  Servers servers;
  std::string mechanism;  // Of SASL, if there is a username.
};

struct KafkaSource {
  std::vector<std::string> topics;
  // The receiver reads every partition and never joins this group, which only keeps its offsets.
  std::string group;
  // Otherwise it gets only what comes from now on, and commits nothing.
  bool is_lasting = false;
  std::int64_t prefetch = 0;
};

Status check_kafka_topic(std::string_view topic);

// An idempotent producer. A message counts as confirmed once all in-sync replicas have it.
Result<std::unique_ptr<Publisher>> open_kafka_publisher(const KafkaAccess& access,
                                                        const std::string& topic,
                                                        const std::string& compression,
                                                        const std::stop_token& stop);
// A delivery's topic is TOPIC/KEY, or TOPIC if the message has no key.
Result<std::unique_ptr<Receiver>> open_kafka_receiver(const KafkaAccess& access,
                                                      const KafkaSource& source,
                                                      const std::stop_token& stop);
// Sets the group back to the beginning of the topics.
Status rewind_kafka_group(const KafkaAccess& access, const KafkaSource& source);

}  // namespace weir::link
