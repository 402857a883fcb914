#pragma once

#include "base/clock.h"
#include "base/file_system.h"
#include "store/damage.h"

namespace weir::store {

// What every part of the store is given. All three outlive it.
struct Environment {
  FileSystem& files;
  const Clock& clock;
  DamageReports& damage;
};

}  // namespace weir::store
