#pragma once

#include "collect/source.h"

namespace weir::collect {

SourceKind simulator_source_kind();

}  // namespace weir::collect
