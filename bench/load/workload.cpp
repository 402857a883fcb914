#include "load/workload.h"

#include <fmt/core.h>

#include <cmath>
#include <random>
#include <stdexcept>

namespace weir::load {
namespace {

constexpr std::string_view kFieldSuffix = ".value";
constexpr std::size_t kStreamsPerLine = 500;

// A stream's value over time. Whole hundredths keep rounding errors from building up.
// The three kinds carry 6.4, 3 and 0.1 bits per value, so the mix has 0.55 bytes of entropy.
class Signal {
 public:
  Signal(std::size_t stream, std::mt19937_64& random) {
    const std::size_t tenth = stream % 10;
    kind_ = tenth < 6 ? Kind::kNoisy : tenth < 8 ? Kind::kCounter : Kind::kState;
    switch (kind_) {
      case Kind::kNoisy:
        hundredths_ = below(50'000, random);
        break;
      case Kind::kCounter:
        hundredths_ = 100 * below(1'000'000, random);
        break;
      case Kind::kState:
        hundredths_ = 100 * below(4, random);
        break;
    }
  }

  double next(std::mt19937_64& random) {
    switch (kind_) {
      case Kind::kNoisy:
        hundredths_ += std::llround(std::normal_distribution<>(0, 20)(random));
        break;
      case Kind::kCounter:
        hundredths_ += 100 * below(8, random);
        break;
      case Kind::kState:
        if (below(100, random) == 0) hundredths_ = 100 * below(4, random);
        break;
    }
    return static_cast<double>(hundredths_) / 100;
  }

 private:
  enum class Kind { kNoisy, kCounter, kState };

  static std::int64_t below(std::int64_t limit, std::mt19937_64& random) {
    return std::uniform_int_distribution<std::int64_t>(0, limit - 1)(random);
  }

  Kind kind_;
  std::int64_t hundredths_ = 0;
};

}  // namespace

Workload::Workload(const Shape& shape) : start_(std::chrono::seconds(shape.start_unix_seconds)) {
  if (shape.streams == 0 || shape.events == 0 || shape.events % shape.streams != 0) {
    throw std::invalid_argument("the number of events must be a multiple of the number of streams");
  }

  std::mt19937_64 random(shape.seed);
  std::vector<Signal> signals;
  signals.reserve(shape.streams);
  stream_ids_.reserve(shape.streams);
  for (std::size_t stream = 0; stream < shape.streams; ++stream) {
    signals.emplace_back(stream, random);
    stream_ids_.push_back(fmt::format("plant,line=l{:02},tag=t{:05}{}", stream / kStreamsPerLine,
                                      stream, kFieldSuffix));
    stream_numbers_.emplace(stream_ids_.back(), stream);
  }

  values_.reserve(shape.events);
  while (values_.size() < shape.events) {
    for (Signal& signal : signals) values_.push_back(signal.next(random));
  }
}

std::string_view Workload::series_key(std::size_t event) const {
  std::string_view key = stream_id(event);
  key.remove_suffix(kFieldSuffix.size());
  return key;
}

std::optional<std::size_t> Workload::find_event(std::string_view stream_id, Time time) const {
  const auto stream = stream_numbers_.find(stream_id);
  if (stream == stream_numbers_.end() || time < start_) return std::nullopt;
  const auto second = static_cast<std::size_t>((time - start_) / std::chrono::seconds(1));
  const std::size_t event = second * streams() + stream->second;
  if (event >= events() || this->time(event) != time) return std::nullopt;
  return event;
}

}  // namespace weir::load
