#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

namespace weir::cli {

Progress::Progress(std::string label, std::size_t total)
    : label_(std::move(label)),
      total_(std::max<std::size_t>(total, 1)),
      is_visible_(::isatty(STDERR_FILENO) == 1) {}

Progress::~Progress() {
  if (is_visible_) std::fputs("\r\x1b[K", stderr);
}

void Progress::show(std::size_t done, std::size_t events) {
  constexpr std::size_t kWidth = 30;
  if (!is_visible_ || std::chrono::steady_clock::now() < next_at_) return;
  next_at_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  done = std::min(done, total_);
  fmt::print(stderr, "\r{} [{:<{}}] {:3}%  {} events\x1b[K", label_,
             std::string(kWidth * done / total_, '#'), kWidth, 100 * done / total_, events);
}

}  // namespace weir::cli
