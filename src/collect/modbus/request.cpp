#include "collect/modbus/request.h"

#include <algorithm>
#include <tuple>

namespace weir::collect::modbus {

std::vector<Request> plan_requests(std::span<const Point> points, std::vector<std::uint32_t> wanted,
                                   RequestLimits limits) {
  std::ranges::sort(wanted, {}, [&](std::uint32_t index) {
    const Span& span = points[index].span;
    return std::tuple(span.area, span.address, span.count, index);
  });
  std::vector<Request> requests;
  for (const std::uint32_t index : wanted) {
    const Span& span = points[index].span;
    const int scale = holds_bits(span.area) ? kMostBits / kMostRegisters : 1;
    const Span* open = requests.empty() ? nullptr : &requests.back().span;
    if (open == nullptr || open->area != span.area ||
        span.address > open->end() + scale * limits.gap ||
        span.end() - open->address > scale * limits.size) {
      requests.push_back({span});
    }
    Request& request = requests.back();
    request.span.count = std::max(request.span.count, span.end() - request.span.address);
    request.points.push_back(index);
  }
  return requests;
}

std::vector<Request> split_request(std::span<const Point> points, const Request& refused,
                                   RequestLimits limits) {
  const std::vector<std::uint32_t>& all = refused.points;
  const auto is_whole = [&](auto index) { return points[index].span.count == refused.span.count; };
  if (std::ranges::all_of(all, is_whole)) return {};
  const auto middle = all.begin() + std::ssize(all) / 2;
  std::vector<Request> parts = plan_requests(points, {all.begin(), middle}, limits);
  for (Request& part : plan_requests(points, {middle, all.end()}, limits)) {
    parts.push_back(std::move(part));
  }
  return parts;
}

}  // namespace weir::collect::modbus
