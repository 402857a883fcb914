#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/time.h"
#include "store/log/position.h"

namespace weir::store {

struct LogRecord {
  Position position;
  Time time;
  std::string payload;
};

// How long records are kept once nothing needs them.
struct Retention {
  // However large the log grows, the size cap leaves this much.
  static constexpr Ticks kAlwaysKept = std::chrono::hours(1);

  Ticks age = std::chrono::hours(24);
  std::uint64_t bytes = UINT64_MAX;
};

// An ordered run of durable records. Readers see only records that are synced.
// Safe to call from any thread.
class Log {
 public:
  virtual ~Log() = default;

  // Adds a record after `expected_end`, and returns once it is durable.
  // kConflict: the log ends elsewhere, and nothing was added.
  // kUnavailable: the outcome is unknown. The record may be there after the log is next opened,
  // but never once a later append has succeeded.
  virtual Result<Position> append(const Position& expected_end, std::string_view payload) = 0;

  // Records after sequence `after`, about `bytes` of them; none only at the end. Damaged records
  // are left out, which shows as a jump in the sequence. kGone if the next one was trimmed.
  virtual Result<std::vector<LogRecord>> read(std::uint64_t after, std::size_t bytes) const = 0;

  // The position just before the oldest record kept, and that of the newest.
  virtual Position start() const = 0;
  virtual Position end() const = 0;

  // For a sequence after `start` and up to `end`, damaged or not.
  virtual Result<Position> position_of(std::uint64_t sequence) const = 0;

  // The newest position of this log that is not after `position`. It differs from `position` if
  // that record was lost from the end of the log. Nothing if it would be before `start`, or if
  // `position` is from another log.
  virtual std::optional<Position> surviving(const Position& position) const = 0;

  // Drops old records as `retention` allows, but none after sequence `needed_after`.
  virtual Status trim(const Retention& retention, std::uint64_t needed_after) = 0;
};

// Calls `visit(record)` for each record after `after`, until it fails.
template <typename Visit>
Status replay(const Log& log, std::uint64_t after, Visit visit) {
  constexpr std::size_t kBytesAtOnce = 1 << 20;
  for (;;) {
    const std::vector<LogRecord> records = WEIR_TRY(log.read(after, kBytesAtOnce));
    if (records.empty()) return {};
    for (const LogRecord& record : records) WEIR_TRY(visit(record));
    after = records.back().position.sequence;
  }
}

}  // namespace weir::store
