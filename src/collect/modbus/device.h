#pragma once

#include <stop_token>

#include "collect/modbus/line.h"

namespace weir::collect::modbus {

// One unit on a line. It only ever reads. For one thread at a time.
class Device {
 public:
  // Those that say how to reach it.
  static const SettingList& settings();
  // Opens nothing.
  static Result<Device> make(const Settings& source);

  // Fills `words`, and gives zero; or gives the code of the exception with which the device
  // refused. Fails if there is no usable answer.
  Result<int> read(const Span& span, std::span<std::uint16_t> words, const std::stop_token& stop);

 private:
  Route route_;
  std::shared_ptr<Line> line_;
  int unit_ = 0;
  std::chrono::microseconds timeout_{};
  int retries_ = 0;
  bool is_down_ = false;
  bool may_owe_a_reply_ = false;
};

// Such as "holding:101 was refused with exception 2 (Illegal data address)".
std::string describe_refusal(const Span& span, int exception);

}  // namespace weir::collect::modbus
