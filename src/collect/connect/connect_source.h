#pragma once

#include "collect/source.h"

namespace weir::collect {

SourceKind connect_source_kind();

}  // namespace weir::collect
