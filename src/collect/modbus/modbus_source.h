#pragma once

#include "collect/source.h"

namespace weir::collect {

SourceKind modbus_source_kind();

}  // namespace weir::collect
