#include "model/event_reader.h"

#include "base/testing/expect.h"
#include "model/event_writer.h"
#include "model/type_json.h"

namespace weir {
namespace {

// Events of a type with an Int32 key K and a property V of the given SdsType, written out again.
Result<std::string> echo(std::string_view value_type, std::string_view events,
                         bool verbose = true) {
  const std::string definition = fmt::format(
      R"({{"Id":"T","Properties":[{{"Id":"K","IsKey":true,"SdsType":{{"SdsTypeCode":9}}}},{{"Id":"V","SdsType":{}}}]}})",
      value_type);
  const Type type = WEIR_TRY(read_type(Json::parse(definition), [](auto) { return nullptr; }));
  WEIR_TRY(check_type(type));
  const Layout layout(type);
  Rows rows(layout.shape());
  WEIR_TRY(read_events(events, layout, rows));
  Buffer out;
  EventWriter(verbose).write_events(out, layout, rows, 0, rows.size());
  return out.str();
}

std::string code(std::string_view name) { return fmt::format(R"({{"SdsTypeCode":"{}"}})", name); }

std::string value(std::string_view value_type, std::string_view given) {
  const auto event = echo(value_type, fmt::format(R"([{{"v":{}}}])", given));
  if (!event.ok()) return "refused";
  const std::size_t start = std::string_view(R"({"K":0,"V":)").size();
  return event->substr(start, event->size() - start - 1);
}

TEST(Events, EveryScalarKeepsItsDigits) {
  const std::pair<const char*, const char*> unchanged[] = {
      {"Int64", "-9223372036854775808"},
      {"UInt64", "18446744073709551615"},
      {"SByte", "-128"},
      {"Single", "86.308525"},
      {"Single", "7.038531e-26"},
      {"Double", "0.30000000000000004"},
      {"Double", "-0.0"},
      {"Double", R"("NaN")"},
      {"Single", R"("-Infinity")"},
      {"Decimal", "79228162514264337593543950335"},
      {"Decimal", "-0.1234567890123456789012345678"},
      {"Char", R"("ü")"},
      {"String", R"("a\"\\\u0000ü")"},
      {"String", R"("")"},
      {"String", "null"},
      {"DateTimeOffset", R"("2026-03-01T08:00:00.5-03:30")"},
      {"TimeSpan", R"("-1.02:03:04")"},
      {"Version", R"("1.2.3")"},
      {"NullableInt32", "0"},
      {"NullableBoolean", "null"},
      {"DoubleArray", "[1.5,2]"},
      {"StringArray", R"(["a",null])"},
      {"Int32Array", "[]"},
      {"IList", R"([1,{"a":[true,"x"]}])"}};
  for (const auto& [name, text] : unchanged) EXPECT_EQ(value(code(name), text), text) << name;
}

TEST(Events, OtherSpellingsAreNormalised) {
  EXPECT_EQ(value(code("Int32"), R"("246")"), "246");
  EXPECT_EQ(value(code("Int32"), "2.0e1"), "20");
  EXPECT_EQ(value(code("NullableDouble"), R"("")"), "null");

  EXPECT_EQ(value(code("Guid"), R"("0F6D3C1E-52B7-4E0A-8A43-6F1B9D2C7E55")"),
            R"("0f6d3c1e-52b7-4e0a-8a43-6f1b9d2c7e55")");
  EXPECT_EQ(value(R"({"SdsTypeCode":609,"Properties":[{"Id":"Idle"},{"Id":"Firing","Value":4}]})",
                  R"("firing")"),
            "4");
}

TEST(Events, ValuesThatDoNotFitAreRefused) {
  const std::pair<const char*, const char*> wrong[] = {{"Byte", "256"},
                                                       {"UInt32", "-1"},
                                                       {"Int32", "1.5"},
                                                       {"Int64", "9223372036854775808"},
                                                       {"Single", "1e39"},
                                                       {"Double", R"("1,5")"},
                                                       {"Double", "[1]"},
                                                       {"Double", "null"},
                                                       {"Double", "tru"},
                                                       {"Boolean", "2"},
                                                       {"Decimal", "1e29"},
                                                       {"Char", R"("ab")"},
                                                       {"DateTime", "5"},
                                                       {"Guid", R"("x")"},
                                                       {"Int32Array", R"([1,"x"])"},
                                                       {"Int32Array", "1"},
                                                       {"Version", R"("1")"}};
  for (const auto& [name, text] : wrong)
    EXPECT_EQ(value(code(name), text), "refused") << name << text;
}

TEST(Events, NestedValuesTakeTheirDefaults) {
  const std::string point =
      R"({"SdsTypeCode":1,"Properties":[{"Id":"X","SdsType":{"SdsTypeCode":14}},
                                                              {"Id":"N","SdsType":{"SdsTypeCode":18}}]})";
  EXPECT_EQ(value(point, R"({"x":2,"other":1})"), R"({"X":2,"N":null})");
  EXPECT_EQ(value(point, "null"), "null");
  EXPECT_EQ(value(R"({"SdsTypeCode":402,"GenericArguments":[{"SdsTypeCode":18},)" + point + "]}",
                  R"({"a":{"n":"t"}})"),
            R"({"a":{"X":0,"N":"t"}})");
  EXPECT_EQ(must(echo(point, R"([{"V":{"X":0}},{"K":1}])", false)), R"({"K":0,"V":{}},{"K":1})");
}

TEST(Events, ErrorsNameTheEventAndMember) {
  EXPECT_TRUE(fails(echo(code("Double"), R"([{"K":1},{"K":2,"V":"x"}])"), Code::kInvalid,
                    "event 2: member 'V': 'x'"));
  for (const char* body :
       {"", "{}", "[1]", "[{}", "[{}]]", "[{}] [{}]", R"([{"K":1,}])", R"([{"K":null}])",
        R"([{"unknown":[1,,2]}])", R"([{"unknown":1.2.3}])"}) {
    EXPECT_TRUE(fails(echo(code("Double"), body), Code::kInvalid)) << body;
  }
  EXPECT_TRUE(
      fails(echo(code("IList"), R"([{"V":)" + std::string(500, '[') + std::string(500, ']') + "}]"),
            Code::kInvalid, "nested"));
}

TEST(Events, DifferentTimesOnOneTickAreRefused) {
  const Layout layout(*make_time_series_type("T", {}));
  const auto read = [&](std::string_view first, std::string_view second) {
    Rows rows(layout.shape());
    return read_events(
        fmt::format(
            R"([{{"Timestamp":"2026-03-01T08:00:00{}Z"}},{{}},{{"Timestamp":"2026-03-01T08:00:00{}Z"}}])",
            first, second),
        layout, rows);
  };
  EXPECT_TRUE(fails(read(".00000001", ""), Code::kInvalid, "events 1 and 3"));
  EXPECT_TRUE(fails(read(".12345671", ".12345672"), Code::kInvalid, "100 ns"));
  EXPECT_TRUE(read(".12345671", ".123456710").ok());
  EXPECT_TRUE(read(".12345671", ".12345681").ok());
}

}  // namespace
}  // namespace weir
