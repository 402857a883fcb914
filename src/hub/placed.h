#pragma once

#include "store/namespace.h"

namespace weir::hub {

template <typename Plan>
struct Placed {
  store::NamespaceName space;
  Plan plan;
};

}  // namespace weir::hub
