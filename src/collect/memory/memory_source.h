#pragma once

#include "collect/source.h"

namespace weir::collect {

SourceKind memory_source_kind();

}  // namespace weir::collect
