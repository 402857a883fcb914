#include "collect/modbus/modbus_source.h"

#include <array>

#include "collect/modbus/device.h"
#include "collect/modbus/request.h"

namespace weir::collect {
namespace {

using modbus::Request;

// Illegal address, illegal quantity and device failure: what devices answer to a request that is
// too long or touches a hole.
bool may_mean_too_much(int exception) { return exception >= 2 && exception <= 4; }

class ModbusSource final : public Source {
 public:
  ModbusSource(modbus::Device device, const Settings& source)
      : device_(std::move(device)),
        order_(source.text("order")),
        limits_{static_cast<int>(source.get<std::int64_t>("max_registers")),
                static_cast<int>(source.get<std::int64_t>("max_gap"))} {}

  Result<TypeCode> add_tag(const Settings& tag, Ticks poll) override {
    const modbus::Point point = WEIR_TRY(modbus::read_point(tag, order_));
    groups_[poll].unplanned.push_back(static_cast<std::uint32_t>(points_.size()));
    return points_.emplace_back(point).value_type();
  }

  Status scan(Ticks poll, Scan& scan) override {
    Group& group = groups_.at(poll);
    if (group.requests.empty()) {
      group.requests = plan_requests(points_, std::move(group.unplanned), limits_);
    }
    Status status = read_all(group.requests, scan);
    // Otherwise a device that fails halfway would turn the first tags Good and Bad at each attempt.
    if (!status.ok()) scan.readings.clear();
    return status;
  }

 private:
  struct Group {
    std::vector<std::uint32_t> unplanned;
    std::vector<Request> requests;
  };

  Status read_all(std::vector<Request>& requests, Scan& scan) {
    for (auto request = requests.begin(); request != requests.end();) {
      const int exception = WEIR_TRY(device_.read(request->span, words_, scan.stop));
      if (may_mean_too_much(exception)) {
        // For good, so that one bad address, or a device with a small limit, spoils no neighbour.
        const std::vector<Request> parts = split_request(points_, *request, limits_);
        if (!parts.empty()) {
          request = requests.insert(requests.erase(request), parts.begin(), parts.end());
          continue;
        }
      }
      add_readings(*request++, exception, scan);
    }
    return {};
  }

  void add_readings(const Request& request, int exception, Scan& scan) const {
    const Time arrival = scan.site.clock.now();
    for (const std::uint32_t tag : request.points) {
      const modbus::Point& point = points_[tag];
      if (exception != 0) {
        scan.readings.push_back(Reading::fault(tag, describe_refusal(point.span, exception)));
        continue;
      }
      const auto words =
          std::span(words_).subspan(point.span.address - request.span.address, point.span.count);
      scan.readings.push_back({.tag = tag,
                               .type = point.value_type(),
                               .value = point.decode(words),
                               .arrival = arrival});
    }
  }

  modbus::Device device_;
  const std::string order_;
  const modbus::RequestLimits limits_;
  std::vector<modbus::Point> points_;
  std::map<Ticks, Group> groups_;
  std::array<std::uint16_t, modbus::kMostBits> words_{};
};

Result<std::unique_ptr<Source>> make_modbus(const Settings& source, const std::string& /*folder*/) {
  return std::make_unique<ModbusSource>(WEIR_TRY(modbus::Device::make(source)), source);
}

}  // namespace

SourceKind modbus_source_kind() {
  using Kind = Setting::Kind;
  const SettingList layout{
      modbus::order_setting("ABCD",
                            "The order of the bytes on the wire, where A is the most significant. "
                            "Text keeps the order of its registers."),
      {"max_registers",
       Kind::kInteger,
       "125",
       "Registers in one request, or 16 times as many bits.",
       false,
       {},
       1,
       modbus::kMostRegisters},
      {"max_gap",
       Kind::kInteger,
       "8",
       "A request may read across this many registers that no tag names; `0` never does.",
       false,
       {},
       0,
       modbus::kMostRegisters},
  };
  return {
      .name = "modbus",
      .help = "Polls one Modbus unit over TCP or a serial line. It only ever reads.",
      .settings = joined({modbus::Device::settings(), layout}),
      .tag_settings = modbus::point_settings(),
      .make = make_modbus,
  };
}

}  // namespace weir::collect
