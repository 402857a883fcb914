#include "collect/modbus/device.h"

#include <modbus.h>

#include "base/numbers.h"
#include "base/text.h"

namespace weir::collect::modbus {
namespace {

constexpr std::uint16_t kModbusPort = 502;
constexpr int kLastSerialUnit = 247;

Result<Route> read_route(const Settings& source) {
  const std::string_view url = trim(source.text("url"));
  const std::string_view scheme = url.substr(0, url.find("://"));
  const std::string_view rest = url.substr(std::min(scheme.size() + 3, url.size()));
  if (same_word(scheme, "rtu") && rest.starts_with('/')) {
    Route serial;
    serial.framing = Route::Framing::kSerial;
    serial.path = rest;
    serial.baud = *parse_integer<int>(source.text("baud"));
    const std::string& parity = source.text("parity");
    serial.parity = parity == "none" ? 'N' : parity == "even" ? 'E' : 'O';
    serial.stop_bits = static_cast<int>(source.get<std::int64_t>("stop_bits"));
    return serial;
  }
  const bool is_tcp = same_word(scheme, "tcp");
  if (!is_tcp && !same_word(scheme, "rtu+tcp")) {
    return source.blame("url", "expected tcp://HOST:PORT, rtu+tcp://HOST:PORT or rtu:///dev/PORT");
  }
  const Address address = WEIR_TRY(source.check("url", parse_url(url, scheme, kModbusPort)));
  return Route{is_tcp ? Route::Framing::kTcp : Route::Framing::kRtuOverTcp, address};
}

void pause_for(std::chrono::microseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

}  // namespace

const SettingList& Device::settings() {
  using Kind = Setting::Kind;
  static const SettingList settings{
      {.name = "url",
       .help = "`tcp://HOST:PORT`, `rtu+tcp://HOST:PORT` or `rtu:///dev/ttyUSB0`. The port "
               "defaults to 502. Sources with the same one share a connection.",
       .required = true},
      {"unit",
       Kind::kInteger,
       "1",
       "The unit id. RTU takes 1 to 247, and TCP also 0 and 255.",
       false,
       {},
       0,
       255},
      {"timeout",
       Kind::kDuration,
       "1s",
       "How long to wait for a connection or a reply.",
       false,
       {},
       1,
       60'000},
      {"retries",
       Kind::kInteger,
       "1",
       "Further tries of a request before the tags turn `Bad`.",
       false,
       {},
       0,
       10},
      {.name = "baud",
       .preset = "9600",
       .help = "The speed of a serial line, which has 8 data bits.",
       .choices = {"300", "600", "1200", "2400", "4800", "9600", "19200", "38400", "57600",
                   "115200", "230400", "460800", "921600"}},
      {.name = "parity",
       .preset = "none",
       .help = "Of a serial line.",
       .choices = {"none", "even", "odd"}},
      {"stop_bits", Kind::kInteger, "1", "Of a serial line.", false, {}, 1, 2},
  };
  return settings;
}

Result<Device> Device::make(const Settings& source) {
  Device device;
  device.route_ = WEIR_TRY(read_route(source));
  device.line_ = Line::to(device.route_);
  device.unit_ = static_cast<int>(source.get<std::int64_t>("unit"));
  device.timeout_ = std::chrono::ceil<std::chrono::microseconds>(source.get<Ticks>("timeout"));
  device.retries_ = static_cast<int>(source.get<std::int64_t>("retries"));
  const bool is_serial_id = device.unit_ >= 1 && device.unit_ <= kLastSerialUnit;
  if (device.route_.framing != Route::Framing::kTcp && !is_serial_id) {
    return source.blame("unit", "RTU takes 1 to 247");
  }
  if (device.unit_ > kLastSerialUnit && device.unit_ != MODBUS_TCP_SLAVE) {
    return source.blame("unit", "248 to 254 are reserved; use 0 to 247, or 255");
  }
  return device;
}

Result<int> Device::read(const Span& span, std::span<std::uint16_t> words,
                         const std::stop_token& stop) {
  // One try is enough to see that a device is still down, and its neighbours wait for each.
  int tries = is_down_ ? 1 : 1 + retries_;
  Line::Outcome outcome{ECANCELED};
  while (tries > 0 && !stop.stop_requested()) {
    outcome = line_->read(route_, unit_, timeout_, span, words);
    const bool is_answered =
        outcome.error == 0 || (is_exception(outcome.error) && outcome.error < EMBXGPATH);
    if (is_answered && std::exchange(may_owe_a_reply_, false)) {
      // Nothing in an RTU reply says which request it answers. This may be the late one, with the
      // real one still to come, so wait for that and ask again.
      pause_for(timeout_, stop);
      continue;
    }
    --tries;
    if (is_answered) {
      is_down_ = false;
      const bool is_busy = outcome.error == EMBXACK || outcome.error == EMBXSBUSY;
      if (is_busy && tries > 0) continue;
      return outcome.error == 0 ? 0 : outcome.error - MODBUS_ENOBASE;
    }
    may_owe_a_reply_ |= outcome.was_sent && route_.framing != Route::Framing::kTcp;
  }
  is_down_ = true;
  return error(Code::kUnavailable, "cannot {} unit {} at {}: {}",
               outcome.was_sent ? "read from" : "connect to", unit_, route_.text(),
               modbus_strerror(outcome.error));
}

std::string describe_refusal(const Span& span, int exception) {
  return fmt::format("{} was refused with exception {} ({})", span.text(), exception,
                     modbus_strerror(MODBUS_ENOBASE + exception));
}

}  // namespace weir::collect::modbus
