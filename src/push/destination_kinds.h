#pragma once

#include "push/destination.h"

namespace weir::push {

DestinationKind mqtt_kind();
DestinationKind http_kind();
DestinationKind azure_kind();
DestinationKind aws_kind();
DestinationKind google_iot_kind();
DestinationKind pubsub_kind();
DestinationKind kafka_kind();
DestinationKind nats_kind();
DestinationKind weir_kind();

}  // namespace weir::push
