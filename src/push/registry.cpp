#include "push/destination_kinds.h"
#include "push/payload/formats.h"

namespace weir::push {

const std::vector<DestinationKind>& destination_kinds() {
  static const std::vector<DestinationKind> kinds{
      mqtt_kind(),   http_kind(),  azure_kind(), aws_kind(),  google_iot_kind(),
      pubsub_kind(), kafka_kind(), nats_kind(),  weir_kind(),
  };
  return kinds;
}

const std::vector<Format>& formats() {
  static const std::vector<Format> all{
      typed_format(), scada_format(), line_format(), omf_format(), sparkplug_format(),
  };
  return all;
}

}  // namespace weir::push
