#pragma once

#include "push/destination.h"

namespace weir::push {

DestinationKind mqtt_destination_kind();

}  // namespace weir::push
