#pragma once

#include "collect/modbus/device.h"

namespace weir::collect::modbus {

// Reads `span` and its neighbours, and lays out the raw words and every way to understand them, for
// someone who knows the value but not the layout, nor whether the manual counts from 0 or 1.
Result<std::string> test_read(Device& device, const Span& span);

}  // namespace weir::collect::modbus
