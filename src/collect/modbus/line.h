#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "base/address.h"
#include "collect/modbus/point.h"

namespace weir::collect::modbus {

// How to reach a device.
struct Route {
  enum class Framing { kTcp, kSerial, kRtuOverTcp };

  Framing framing = Framing::kTcp;
  Address address;   // Unless serial.
  std::string path;  // If serial, along with the next three.
  int baud = 0;
  char parity = 'N';
  int stop_bits = 1;

  std::string text() const { return framing == Framing::kSerial ? path : address.text(); }
};

// One connection or serial port, which all the units behind it share. They take turns, a request at
// a time, in the order in which they ask. Safe to call from any thread.
class Line {
 public:
  // The same object for the same host and port, or serial port, as long as anyone keeps it.
  static std::shared_ptr<Line> to(const Route& route);

  struct Outcome {
    int error = 0;  // Zero, or the library's error number.
    bool was_sent = false;
  };
  // Connects if need be. `words` gets a register, or a bit as 0 or 1, for each address.
  Outcome read(const Route& route, int unit, std::chrono::microseconds timeout, const Span& span,
               std::span<std::uint16_t> words);

 private:
  Outcome read_in_turn(const Route& route, int unit, std::chrono::microseconds timeout,
                       const Span& span, std::span<std::uint16_t> words);
  int open(const Route& route, std::chrono::microseconds timeout);
  void prepare_for_frame();

  std::mutex mutex_;
  std::condition_variable turn_;
  std::uint64_t next_ticket_ = 0;
  std::uint64_t serving_ = 0;

  // These belong to whoever has the turn.
  std::shared_ptr<void> context_;
  Route opened_;
  std::chrono::steady_clock::time_point last_frame_;
};

// Whether the error is a reply from a device or gateway, so that the line is in order.
bool is_exception(int error);

}  // namespace weir::collect::modbus
