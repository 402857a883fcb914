#pragma once

#include "link/kafka.h"
#include "link/nats.h"
#include "push/destination.h"

// How Kafka and NATS are reached, by jobs and by tables alike. The lists leave out `username`,
// `password` and the TLS settings, which the readers also need.
namespace weir::push {

SettingList kafka_settings();
Result<link::KafkaAccess> read_kafka_access(const DestinationSettings& settings);

SettingList nats_settings();
Result<link::NatsAccess> read_nats_access(const DestinationSettings& settings);

}  // namespace weir::push
