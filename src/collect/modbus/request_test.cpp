#include "collect/modbus/request.h"

#include <numeric>
#include <random>
#include <set>

#include "base/testing/expect.h"

namespace weir::collect::modbus {
namespace {

TEST(ModbusRequest, SplittingLeavesOnlyThePointsThatADeviceReallyRefuses) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    std::vector<Point> points(seed * 4);
    for (Point& point : points) {
      point.span = {random() % 2 == 0 ? Area::kInput : Area::kHolding,
                    static_cast<int>(random() % 600), 1 << random() % 3};
    }
    std::set<int> holes;
    for (int count = 0; count < 10; ++count) holes.insert(static_cast<int>(random() % 600));
    const auto is_refused = [&](const Span& span) {
      return holes.lower_bound(span.address) != holes.lower_bound(span.end());
    };
    const RequestLimits limits{4 + static_cast<int>(random() % 122),
                               static_cast<int>(random() % 9)};
    std::vector<std::uint32_t> all(points.size());
    std::iota(all.begin(), all.end(), 0);

    std::vector<std::uint32_t> served;
    for (auto requests = plan_requests(points, all, limits); !requests.empty();) {
      const Request request = requests.back();
      requests.pop_back();
      EXPECT_LE(request.span.count, limits.size);
      if (is_refused(request.span)) {
        const std::vector<Request> parts = split_request(points, request, limits);
        requests.insert(requests.end(), parts.begin(), parts.end());
        if (!parts.empty()) continue;
      }
      int covered = request.span.address;
      for (const std::uint32_t index : request.points) {
        const Span& wanted = points[index].span;
        EXPECT_TRUE(wanted.area == request.span.area && wanted.address >= request.span.address &&
                    wanted.end() <= request.span.end());
        EXPECT_LE(wanted.address - covered, limits.gap);
        EXPECT_EQ(is_refused(wanted), is_refused(request.span));
        covered = std::max(covered, wanted.end());
        served.push_back(index);
      }
    }
    std::ranges::sort(served);
    EXPECT_EQ(served, all);
  }
}

TEST(ModbusRequest, NeighboursShareARequestAcrossAGapOnlyIfAllowed) {
  const std::vector<Point> points{
      {{Area::kHolding, 102, 1}}, {{Area::kHolding, 100, 2}}, {{Area::kHolding, 104, 1}}};
  const std::vector<Request> requests = plan_requests(points, {0, 1, 2}, {.gap = 0});
  ASSERT_EQ(requests.size(), 2);
  EXPECT_EQ(requests[0].span.count, 3);
  EXPECT_EQ(plan_requests(points, {0, 1, 2}, {.gap = 1}).size(), 1);
}

}  // namespace
}  // namespace weir::collect::modbus
