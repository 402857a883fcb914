#include "push/bus/bus_destination.h"
#include "push/bus/bus_settings.h"
#include "push/connection_settings.h"
#include "push/destination_kinds.h"

namespace weir::push {
namespace {

Result<DestinationPlan> plan_kafka(const DestinationSettings& settings) {
  const Settings& destination = settings.destination;
  const std::string& topic = destination.text("topic");
  if (const Status valid = link::check_kafka_topic(topic); !valid.ok())
    return destination.blame("topic", valid.message());
  const link::KafkaAccess access = WEIR_TRY(read_kafka_access(settings));
  return plan_bus({.open = std::bind_front(link::open_kafka_publisher, access, topic,
                                           destination.text("compression")),
                   .topic = *Topic::parse("{stream}", ""),
                   .is_keyed_by_stream = true});
}

}  // namespace

DestinationKind kafka_kind() {
  return {.name = "kafka",
          .help = "Produces to a Kafka topic, with each stream's id as the key.",
          .formats = plain_formats(),
          .connection_settings = bus_connection_settings(kafka_settings()),
          .settings = {{.name = "topic", .help = "It must exist.", .required = true},
                       {.name = "compression",
                        .preset = "lz4",
                        .help = "Of each batch of messages.",
                        .choices = {"none", "gzip", "snappy", "lz4", "zstd"}}},
          .plan = plan_kafka};
}

}  // namespace weir::push
