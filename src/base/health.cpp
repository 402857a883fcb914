#include "base/health.h"

#include <array>

#include "base/logging.h"

namespace weir {

std::string_view state_name(State state) {
  constexpr std::array kNames{"starting", "ok", "degraded", "down", "inactive"};
  return kNames.at(static_cast<std::size_t>(state));
}

void Health::set(Condition condition) {
  const std::lock_guard lock(mutex_);
  if (condition == condition_) return;
  condition_ = std::move(condition);
  if (condition_.state == State::kOk) {
    inform("{} is ok", subject_);
  } else {
    warn("{} is {}: {}", subject_, state_name(condition_.state), condition_.message);
  }
}

Condition Health::get() const {
  const std::lock_guard lock(mutex_);
  return condition_;
}

}  // namespace weir
