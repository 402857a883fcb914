#include "collect/modbus/line.h"

#include <modbus.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <map>
#include <thread>
#include <tuple>

#include "base/text.h"

namespace weir::collect::modbus {
namespace {

using Framing = Route::Framing;
using std::chrono::microseconds;

std::shared_ptr<modbus_t> own_context(modbus_t* context) {
  if (context == nullptr) return nullptr;
  return {context, [](modbus_t* owned) {
            modbus_close(owned);
            modbus_free(owned);
          }};
}

void set_timeouts(modbus_t* context, microseconds timeout) {
  const auto seconds = static_cast<std::uint32_t>(timeout.count() / 1'000'000);
  const auto rest = static_cast<std::uint32_t>(timeout.count() % 1'000'000);
  modbus_set_response_timeout(context, seconds, rest);
  modbus_set_byte_timeout(context, seconds, rest);
}

int request_span(modbus_t* context, const Span& span, std::span<std::uint16_t> words) {
  int count = 0;
  if (holds_bits(span.area)) {
    std::array<std::uint8_t, kMostBits> bits{};
    const auto read_bits = span.area == Area::kCoil ? modbus_read_bits : modbus_read_input_bits;
    count = read_bits(context, span.address, span.count, bits.data());
    std::copy_n(bits.begin(), span.count, words.begin());
  } else {
    const auto read_registers =
        span.area == Area::kHolding ? modbus_read_registers : modbus_read_input_registers;
    count = read_registers(context, span.address, span.count, words.data());
  }
  return count == span.count ? 0 : count < 0 && errno != 0 ? errno : EMBBADDATA;
}

}  // namespace

bool is_exception(int error) { return error >= EMBXILFUN && error <= EMBXGTAR; }

std::shared_ptr<Line> Line::to(const Route& route) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<Line>> lines;
  std::error_code unresolved;
  // A serial port may go by several names, such as those under /dev/serial.
  const std::string name = route.framing == Framing::kSerial
                               ? std::filesystem::weakly_canonical(route.path, unresolved).string()
                               : fold_case(route.text());
  const std::lock_guard lock(mutex);
  std::erase_if(lines, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Line>& known = lines[unresolved ? route.path : name];
  std::shared_ptr<Line> line = known.lock();
  if (!line) known = line = std::make_shared<Line>();
  return line;
}

Line::Outcome Line::read(const Route& route, int unit, microseconds timeout, const Span& span,
                         std::span<std::uint16_t> words) {
  std::unique_lock lock(mutex_);
  turn_.wait(lock, [this, ticket = next_ticket_++] { return serving_ == ticket; });
  lock.unlock();
  const auto manner = [](const Route& r) {
    return std::tie(r.framing, r.baud, r.parity, r.stop_bits);
  };
  if (manner(route) != manner(opened_)) context_.reset();
  const bool was_open = context_ != nullptr;
  Outcome outcome = read_in_turn(route, unit, timeout, span, words);
  // Devices drop connections that sit idle between polls, which is no fault of the tags.
  if (was_open && (outcome.error == ECONNRESET || outcome.error == EPIPE)) {
    outcome = read_in_turn(route, unit, timeout, span, words);
  }
  lock.lock();
  ++serving_;
  turn_.notify_all();
  return outcome;
}

Line::Outcome Line::read_in_turn(const Route& route, int unit, microseconds timeout,
                                 const Span& span, std::span<std::uint16_t> words) {
  if (!context_) {
    if (const int error = open(route, timeout); error != 0) return {error};
  }
  auto* context = static_cast<modbus_t*>(context_.get());
  modbus_set_slave(context, unit);
  set_timeouts(context, timeout);
  prepare_for_frame();
  errno = 0;
  const int error = request_span(context, span, words);
  last_frame_ = std::chrono::steady_clock::now();
  // On a new connection, a late reply to this request cannot be taken for another's.
  if (error != 0 && !is_exception(error)) context_.reset();
  return {error, true};
}

int Line::open(const Route& route, microseconds timeout) {
  auto context = own_context(
      route.framing == Framing::kSerial
          ? modbus_new_rtu(route.path.c_str(), route.baud, route.parity, 8, route.stop_bits)
          : modbus_new_tcp_pi(route.address.host.c_str(),
                              std::to_string(route.address.port).c_str()));
  if (!context) return errno;
  set_timeouts(context.get(), timeout);
  if (modbus_connect(context.get()) != 0) return errno == EINPROGRESS ? ETIMEDOUT : errno;
  const int descriptor = modbus_get_socket(context.get());
  // The library waits with select, which cannot take a higher descriptor.
  if (descriptor >= FD_SETSIZE) return EMFILE;

  if (route.framing == Framing::kRtuOverTcp) {
    // The library frames RTU over whatever descriptor it is given.
    auto framer = own_context(modbus_new_rtu("socket", 9600, 'N', 8, 1));
    if (!framer) return errno;
    modbus_set_socket(framer.get(), descriptor);
    modbus_set_socket(context.get(), -1);
    context = std::move(framer);
  }
  context_ = std::move(context);
  opened_ = route;
  return 0;
}

// An RTU frame follows a silence, and whatever came before it is no reply to it.
void Line::prepare_for_frame() {
  auto* context = static_cast<modbus_t*>(context_.get());
  if (opened_.framing == Framing::kSerial) {
    // Three and a half characters of 11 bits, and at high speeds a fixed time.
    const microseconds silence(std::max(38'500'000 / opened_.baud, 1750));
    std::this_thread::sleep_until(last_frame_ + silence);
    modbus_flush(context);
  } else if (opened_.framing == Framing::kRtuOverTcp) {
    std::array<char, 4096> stray{};
    recv(modbus_get_socket(context), stray.data(), stray.size(), MSG_DONTWAIT);
  }
}

}  // namespace weir::collect::modbus
