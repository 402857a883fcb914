#pragma once

#include <chrono>
#include <string>

namespace weir::cli {

// A bar on standard error, if that is a terminal. It is wiped when it is destroyed.
class Progress {
 public:
  Progress(std::string label, std::size_t total);
  Progress(const Progress&) = delete;
  ~Progress();

  // Cheap enough to call for each line.
  void show(std::size_t done, std::size_t events);

 private:
  const std::string label_;
  const std::size_t total_;
  const bool is_visible_;
  std::chrono::steady_clock::time_point next_at_;
};

}  // namespace weir::cli
