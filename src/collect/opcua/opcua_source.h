#pragma once

#include "collect/source.h"

namespace weir::collect {

SourceKind opcua_source_kind();

}  // namespace weir::collect
