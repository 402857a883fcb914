#include "collect/modbus/point.h"

#include <numeric>
#include <random>

#include "base/testing/expect.h"

namespace weir::collect::modbus {
namespace {

std::string decoded(const std::string& type, const std::string& order,
                    const std::vector<std::uint16_t>& words) {
  Settings tag("source.tag", "test");
  tag.set("register", std::string("holding:0"), "");
  tag.set("type", type, "");
  tag.set("order", order, "");
  if (type == "string") tag.set("length", std::ssize(words), "");
  const Point point = must(read_point(tag));
  EXPECT_EQ(point.span.count, words.size());
  Buffer json;
  write_scalar_json(json, point.value_type(), point.decode(words));
  return json.str();
}

TEST(ModbusPoint, EveryByteOrderDecodes) {
  EXPECT_EQ(decoded("float32", "ABCD", {0xC2F6, 0xE979}), "-123.456");
  EXPECT_EQ(decoded("float32", "CDAB", {0xE979, 0xC2F6}), "-123.456");
  EXPECT_EQ(decoded("float32", "BADC", {0xF6C2, 0x79E9}), "-123.456");
  EXPECT_EQ(decoded("float32", "DCBA", {0x79E9, 0xF6C2}), "-123.456");
  EXPECT_EQ(decoded("float64", "CDAB", {0xBE77, 0x1A9F, 0xDD2F, 0xC05E}), "-123.456");
  EXPECT_EQ(decoded("int16", "ABCD", {0xFFFE}), "-2");
  EXPECT_EQ(decoded("uint16", "ABCD", {0xFFFE}), "65534");
  EXPECT_EQ(decoded("int32", "CDAB", {0x0000, 0x8000}), "-2147483648");
  EXPECT_EQ(decoded("uint64", "ABCD", {0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF}), "18446744073709551615");
  EXPECT_EQ(decoded("string", "ABCD", {0x5055, 0x4D50, 0x3100}), R"("PUMP1")");
  EXPECT_EQ(decoded("string", "DCBA", {0x5550, 0x504D, 0x2031}), R"("PUMP1")");
  EXPECT_EQ(decoded("string", "ABCD", {0xB043}), R"("°C")");
}

TEST(ModbusPoint, RequestsCoverEachPointWholeAndNoUnnamedAddress) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937 random(seed);
    std::vector<Point> points(seed * 8);
    std::set<std::pair<Area, int>> named;
    for (Point& point : points) {
      point.span = {random() % 2 == 0 ? Area::kInput : Area::kHolding,
                    static_cast<int>(random() % 300), 1 << random() % 3};
      for (int address = point.span.address; address < point.span.end(); ++address)
        named.emplace(point.span.area, address);
    }
    std::vector<std::size_t> all(points.size());
    std::iota(all.begin(), all.end(), 0);

    std::vector<std::size_t> served;
    for (const auto& [span, members] : plan_requests(points, all)) {
      EXPECT_LE(span.count, 125);
      for (int address = span.address; address < span.end(); ++address)
        EXPECT_TRUE(named.contains({span.area, address}));
      for (const std::size_t index : members) {
        const Span& wanted = points[index].span;
        EXPECT_TRUE(wanted.area == span.area && wanted.address >= span.address &&
                    wanted.end() <= span.end());
        served.push_back(index);
      }
    }
    std::ranges::sort(served);
    EXPECT_EQ(served, all);
  }
}

TEST(ModbusPoint, NeighboursShareARequest) {
  const std::vector<Point> points{
      {{Area::kHolding, 102, 1}}, {{Area::kHolding, 100, 2}}, {{Area::kHolding, 104, 1}}};
  const std::vector<Request> requests = plan_requests(points, {0, 1, 2});
  ASSERT_EQ(requests.size(), 2);
  EXPECT_EQ(requests[0].span.count, 3);
}

}  // namespace
}  // namespace weir::collect::modbus
