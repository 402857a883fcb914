#include "collect/modbus/point.h"

#include "base/testing/expect.h"

namespace weir::collect::modbus {
namespace {

std::string decoded(const std::string& type, const std::string& order,
                    const std::vector<std::uint16_t>& words) {
  Settings tag("source.tag", "test");
  tag.set("register", std::string("holding:0"), "");
  tag.set("type", type, "");
  if (type == "string") tag.set("length", std::ssize(words), "");
  const Point point = must(read_point(tag, order));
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

TEST(ModbusPoint, AManualsAddressCountsFromOne) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"40011", "holding:10"}, {"400011", "holding:10"},    {"30001", "input:0"},
      {"10001", "discrete:0"}, {"410001", "holding:10000"}, {"040001", "coil:40000"},
      {"00001", "coil:0"},     {"465536", "holding:65535"}, {" Holding: 0x0A", "holding:10"}};
  for (const auto& [given, meant] : cases) {
    const Span span = must(parse_register(given));
    EXPECT_EQ(span.text(), meant);
    EXPECT_EQ(must(parse_register(span.manual_text())).text(), meant);
  }
  for (const char* given : {"40000", "400000", "465537", "20001", "4001", "11", "4-001", "40011.3",
                            "holding:65536", "holding", ""}) {
    EXPECT_TRUE(fails(parse_register(given), Code::kInvalid)) << given;
  }
}

}  // namespace
}  // namespace weir::collect::modbus
