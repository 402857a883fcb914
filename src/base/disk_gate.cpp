#include <mutex>
#include <shared_mutex>

#include "base/disk.h"

namespace weir {
namespace {

std::shared_mutex disk_gate;
// Keeps a stream of new changes from starving the thread that waits for stillness.
std::mutex disk_turnstile;
thread_local int disk_change_depth = 0;

}  // namespace

DiskChange::DiskChange() {
  if (disk_change_depth++ > 0) return;
  const std::lock_guard turn(disk_turnstile);
  disk_gate.lock_shared();
}

DiskChange::~DiskChange() {
  if (--disk_change_depth == 0) disk_gate.unlock_shared();
}

Status while_disk_is_still(const std::function<Status()>& look) {
  const std::lock_guard turn(disk_turnstile);
  const std::lock_guard still(disk_gate);
  ++disk_change_depth;
  Status outcome = look();
  --disk_change_depth;
  return outcome;
}

}  // namespace weir
