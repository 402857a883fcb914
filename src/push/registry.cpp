#include "push/destination.h"
#include "push/mqtt/mqtt_destination.h"

namespace weir::push {

const std::vector<DestinationKind>& destination_kinds() {
  static const std::vector<DestinationKind> kinds{
      mqtt_destination_kind(),
  };
  return kinds;
}

}  // namespace weir::push
