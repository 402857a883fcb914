#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include "store/system_log.h"
#include "table/message.h"

namespace weir::table {

struct Rejection {
  static Rejection of(const Message& message, const Status& reason, Time time);

  std::uint64_t number = 0;  // From 1.
  Time time;
  // These three are UTF-8.
  std::string topic;
  std::string reason;
  std::string start;
  std::uint64_t bytes = 0;
};

// Counts a table's bad messages, and keeps the newest in the system log. Safe from any thread.
class Rejections {
 public:
  static constexpr std::uint64_t kKept = 100;

  Rejections(store::SystemLog& system, std::string_view table);

  // Returns after the sync.
  Status add(std::span<const Rejection> rejections);
  Status forget();

  std::uint64_t count() const { return count_; }
  // Newest first.
  std::vector<Rejection> kept() const;

 private:
  store::SystemLog& system_;
  const std::string prefix_;
  std::mutex mutex_;
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace weir::table
