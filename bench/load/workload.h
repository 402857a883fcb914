#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace weir::load {

using Time = std::chrono::sys_time<std::chrono::nanoseconds>;

// Everything that decides the events. A reader must be given the same shape as the writer.
struct Shape {
  std::size_t streams = 10'000;
  std::size_t events = 5'000'000;
  std::uint64_t seed = 1;
  std::int64_t start_unix_seconds = 1'772'352'000;  // 2026-03-01T08:00:00Z
};

// One value per stream per second. Of every ten streams, six are noisy two-decimal signals, two are
// counters and two rarely change. Events are numbered by second, then by stream.
// Immutable, so threads may share it.
class Workload {
 public:
  // Throws unless every stream gets the same number of events, and at least one.
  explicit Workload(const Shape& shape);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  std::size_t events() const { return values_.size(); }
  std::size_t streams() const { return stream_ids_.size(); }

  // Weir's names for the streams, such as "plant,line=l02,tag=t01234.value".
  const std::vector<std::string>& stream_ids() const { return stream_ids_; }

  const std::string& stream_id(std::size_t event) const { return stream_ids_[event % streams()]; }
  std::string_view series_key(std::size_t event) const;
  Time time(std::size_t event) const { return start_ + std::chrono::seconds(event / streams()); }
  double value(std::size_t event) const { return values_[event]; }

  std::optional<std::size_t> find_event(std::string_view stream_id, Time time) const;

 private:
  Time start_;
  std::vector<std::string> stream_ids_;
  std::unordered_map<std::string_view, std::size_t> stream_numbers_;  // Views into stream_ids_.
  std::vector<double> values_;
};

}  // namespace weir::load
