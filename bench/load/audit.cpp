#include "load/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <stdexcept>

namespace weir::load {
namespace {

[[noreturn]] void fail(std::string_view problem, std::string_view stream_id, Time time) {
  throw std::runtime_error(
      fmt::format("{}: '{}' at {} ns", problem, stream_id, time.time_since_epoch().count()));
}

}  // namespace

void Audit::check(std::string_view stream_id, Time time, double value) {
  const auto event = workload_.find_event(stream_id, time);
  if (!event || *event < first_event_) fail("extra event", stream_id, time);
  if (seen_[*event - first_event_]) fail("repeated event", stream_id, time);
  const double written = workload_.value(*event);
  if (std::bit_cast<std::uint64_t>(value) != std::bit_cast<std::uint64_t>(written)) {
    fail(fmt::format("wrong value, {} instead of {}", value, written), stream_id, time);
  }
  seen_[*event - first_event_] = true;
}

std::size_t Audit::finish() const {
  const auto gap = std::find(seen_.begin(), seen_.end(), false);
  if (gap == seen_.end()) return seen_.size();
  const std::size_t event = first_event_ + static_cast<std::size_t>(gap - seen_.begin());
  fail(fmt::format("missing {} of {} events, first", std::count(gap, seen_.end(), false),
                   seen_.size()),
       workload_.stream_id(event), workload_.time(event));
}

}  // namespace weir::load
