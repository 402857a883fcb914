#include "access/login_guard.h"

namespace weir::access {

Status LoginGuard::admit(const std::string& caller) {
  const std::lock_guard lock(mutex_);
  const auto found = forgiven_at_.find(caller);
  if (found == forgiven_at_.end()) return {};
  const Time now = clock_.now();
  // A clock that jumps back must not lock anyone out for long.
  found->second = std::min(found->second, now + kFreeFailures * kPause);
  if (found->second - now <= (kFreeFailures - 1) * kPause) return {};
  return error(Code::kTooOften, "too many logins have failed; try again in {} seconds",
               kPause.count());
}

void LoginGuard::note_failure(const std::string& caller) {
  constexpr std::size_t kMostCallers = 100'000;
  const std::lock_guard lock(mutex_);
  const Time now = clock_.now();
  // The least suspect go first, and enough of them that this is rare.
  for (Time limit = now; forgiven_at_.size() >= (limit == now ? kMostCallers : kMostCallers / 2);
       limit += kPause) {
    std::erase_if(forgiven_at_, [&](const auto& entry) { return entry.second <= limit; });
  }
  Time& forgiven = forgiven_at_[caller];
  forgiven = std::max(forgiven, now) + kPause;
}

}  // namespace weir::access
