#pragma once

#include "collect/modbus/device.h"

namespace weir::collect::modbus {

// Reads `span` and its neighbours, and lays out the raw words and every way to understand them, for
// someone who knows the value but not the layout, nor whether the manual counts from 0 or 1.
// Each row has a title and then a cell for each address.
using Interpretations = std::vector<std::vector<std::string>>;
Result<Interpretations> interpret(Device& device, const Span& span);

// The same, as text in columns.
Result<std::string> test_read(Device& device, const Span& span);

}  // namespace weir::collect::modbus
