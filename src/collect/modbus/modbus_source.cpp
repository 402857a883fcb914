#include "collect/modbus/modbus_source.h"

#include <modbus.h>

#include <array>
#include <cerrno>
#include <numeric>

#include "base/address.h"
#include "collect/modbus/point.h"

namespace weir::collect {
namespace {

using modbus::Area;
using modbus::Point;
using modbus::Request;

constexpr std::uint16_t kModbusPort = 502;
constexpr int kLastSerialUnit = 247;

struct Device {
  Address address;
  int unit;
  std::chrono::microseconds timeout;
};

struct Disconnect {
  void operator()(modbus_t* context) const {
    modbus_close(context);
    modbus_free(context);
  }
};

class ModbusSource final : public Source {
 public:
  ModbusSource(Device device, std::vector<Point> points)
      : device_(std::move(device)), points_(std::move(points)) {
    std::vector<std::size_t> all(points_.size());
    std::iota(all.begin(), all.end(), 0);
    requests_ = plan_requests(points_, std::move(all));
  }

  TypeCode value_type(std::size_t tag) const override { return points_[tag].value_type(); }

  Status scan(Time /*now*/, std::span<Reading> readings, const std::stop_token& stop) override {
    // Devices drop connections that sit idle between polls, which is no fault of the tags.
    if (connection_ && (read_all(readings, stop).ok() || stop.stop_requested())) return {};
    for (Reading& reading : readings) reading.fault.clear();
    WEIR_TRY(connect());
    return read_all(readings, stop);
  }

 private:
  Status connect() {
    const auto microseconds = static_cast<std::uint32_t>(device_.timeout.count());
    connection_.reset(modbus_new_tcp_pi(device_.address.host.c_str(),
                                        std::to_string(device_.address.port).c_str()));
    modbus_t* context = connection_.get();
    if (context == nullptr || modbus_set_slave(context, device_.unit) != 0 ||
        modbus_set_response_timeout(context, microseconds / 1'000'000, microseconds % 1'000'000) !=
            0 ||
        modbus_connect(context) != 0) {
      return give_up("connect to", errno == EINPROGRESS ? ETIMEDOUT : errno);
    }
    // The library waits with select, which cannot take a higher descriptor.
    if (modbus_get_socket(context) >= FD_SETSIZE) return give_up("connect to", EMFILE);
    return {};
  }

  // The connection is closed so that a late reply cannot be taken for the answer to another read.
  Status give_up(std::string_view action, int cause) {
    connection_.reset();
    return error(Code::kUnavailable, "cannot {} unit {} at {}: {}", action, device_.unit,
                 device_.address.text(), modbus_strerror(cause));
  }

  Status read_all(std::span<Reading> readings, const std::stop_token& stop) {
    for (std::size_t next = 0; next < requests_.size() && !stop.stop_requested();) {
      const Request& request = requests_[next];
      const int cause = read(request.span);
      const bool is_exception = cause >= EMBXILFUN && cause < EMBXGPATH;
      if (cause != 0 && !is_exception) return give_up("read from", cause);
      if ((cause == EMBXILADD || cause == EMBXILVAL) && request.points.size() > 1) {
        split_request(next);
        continue;
      }
      for (const std::size_t index : request.points) {
        const modbus::Span& span = points_[index].span;
        if (is_exception) {
          readings[index].fault = fmt::format("{} was refused with exception {} ({})", span.text(),
                                              cause - MODBUS_ENOBASE, modbus_strerror(cause));
        } else {
          readings[index].value = points_[index].decode(
              std::span(words_).subspan(span.address - request.span.address, span.count));
        }
      }
      ++next;
    }
    return {};
  }

  // For good, so that one bad address, or a device with a small limit, spoils no neighbour.
  void split_request(std::size_t index) {
    const std::vector<std::size_t> points = std::move(requests_[index].points);
    const auto middle = points.begin() + std::ssize(points) / 2;
    auto place = requests_.erase(requests_.begin() + static_cast<std::ptrdiff_t>(index));
    for (const auto& half :
         {std::vector(middle, points.end()), std::vector(points.begin(), middle)}) {
      const std::vector<Request> planned = plan_requests(points_, half);
      place = requests_.insert(place, planned.begin(), planned.end());
    }
  }

  // Fills `words_`. Returns zero, or the library's error number.
  int read(const modbus::Span& span) {
    modbus_t* context = connection_.get();
    int count = 0;
    if (holds_bits(span.area)) {
      std::array<std::uint8_t, MODBUS_MAX_READ_BITS> bits{};
      const auto read_bits = span.area == Area::kCoil ? modbus_read_bits : modbus_read_input_bits;
      count = read_bits(context, span.address, span.count, bits.data());
      std::ranges::copy(bits, words_.begin());
    } else {
      const auto read_registers =
          span.area == Area::kHolding ? modbus_read_registers : modbus_read_input_registers;
      count = read_registers(context, span.address, span.count, words_.data());
    }
    return count == span.count ? 0 : count < 0 ? errno : EMBBADDATA;
  }

  const Device device_;
  const std::vector<Point> points_;
  std::vector<Request> requests_;
  std::unique_ptr<modbus_t, Disconnect> connection_;
  std::array<std::uint16_t, MODBUS_MAX_READ_BITS> words_{};
};

Result<std::unique_ptr<Source>> make(const Settings& source, std::span<const Settings> tags) {
  Device device{WEIR_TRY(source.check("url", parse_url(source.text("url"), "tcp", kModbusPort))),
                static_cast<int>(source.get<std::int64_t>("unit")),
                std::chrono::ceil<std::chrono::microseconds>(source.get<Ticks>("timeout"))};
  if (device.unit > kLastSerialUnit && device.unit != MODBUS_TCP_SLAVE) {
    return source.blame("unit", "248 to 254 are reserved; use 0 to 247, or 255");
  }
  std::vector<Point> points;
  for (const Settings& tag : tags) points.push_back(WEIR_TRY(modbus::read_point(tag)));
  return std::make_unique<ModbusSource>(std::move(device), std::move(points));
}

}  // namespace

SourceKind modbus_source_kind() {
  using Kind = Setting::Kind;
  return {
      .name = "modbus",
      .help = "Polls a Modbus TCP device. It only ever reads.",
      .settings =
          {
              {.name = "url",
               .help = "`tcp://HOST:PORT`; the port defaults to 502.",
               .required = true},
              {"unit",
               Kind::kInteger,
               "1",
               "The unit id; 248 to 254 are reserved.",
               false,
               {},
               0,
               255},
              {"timeout",
               Kind::kDuration,
               "2s",
               "How long to wait for a connection or a reply.",
               false,
               {},
               1,
               60'000},
          },
      .tag_settings = modbus::point_settings(),
      .make = make,
  };
}

}  // namespace weir::collect
