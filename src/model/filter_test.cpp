#include "model/filter.h"

#include <random>

#include "base/testing/expect.h"
#include "model/event_reader.h"
#include "model/stream.h"
#include "model/type_json.h"

namespace weir {
namespace {

constexpr std::string_view kFilteredType = R"({"Id":"T","SdsTypeCode":1,"Properties":[
  {"Id":"At","IsKey":true,"SdsType":{"SdsTypeCode":"DateTime"}},
  {"Id":"N","SdsType":{"SdsTypeCode":"NullableInt32"}},
  {"Id":"Big","SdsType":{"SdsTypeCode":"UInt64"}},
  {"Id":"F","SdsType":{"SdsTypeCode":"Single"}},
  {"Id":"D","SdsType":{"SdsTypeCode":"Double"}},
  {"Id":"Price","SdsType":{"SdsTypeCode":"Decimal"}},
  {"Id":"On","SdsType":{"SdsTypeCode":"Boolean"}},
  {"Id":"S","SdsType":{"SdsTypeCode":"String"}},
  {"Id":"Nothing","SdsType":{"SdsTypeCode":"String"}},
  {"Id":"Letter","SdsType":{"SdsTypeCode":"Char"}},
  {"Id":"G","SdsType":{"SdsTypeCode":"Guid"}},
  {"Id":"Local","SdsType":{"SdsTypeCode":"DateTimeOffset"}},
  {"Id":"Run time","SdsType":{"SdsTypeCode":"TimeSpan"}},
  {"Id":"List","SdsType":{"SdsTypeCode":"Int32Array"}},
  {"Id":"Phase","SdsType":{"Id":"P","SdsTypeCode":609,"Properties":[{"Id":"Firing","Value":2}]}},
  {"Id":"In","SdsType":{"Id":"I","SdsTypeCode":1,"Properties":[
    {"Id":"X","SdsType":{"SdsTypeCode":"Int32"}}]}}]})";

constexpr std::string_view kFilteredEvent = R"([{"At":"2026-03-04T05:06:07Z","F":86.308525,
  "Big":18446744073709551615,"D":-2.5,"Price":0.1,"On":true,"S":" Öl's well ","Letter":"é",
  "G":"0A000000-0000-0000-0000-00000000000B","Local":"2026-03-01T23:30:00-02:00",
  "Run time":"400.01:02:03","Phase":2,"In":{"X":7}}])";

class Filter : public testing::Test {
 protected:
  std::vector<std::uint32_t> picked(std::string_view text, std::string_view events) const {
    Rows rows(layout.shape());
    must(read_events(events, layout, rows));
    std::vector<std::uint32_t> rows_picked;
    must(must(EventFilter::parse(text, layout)).select(rows, 0, rows.size(), rows_picked));
    return rows_picked;
  }
  bool passes(std::string_view text) const { return !picked(text, kFilteredEvent).empty(); }

  const Type type = must(read_type(Json::parse(kFilteredType), [](auto) { return nullptr; }));
  const Layout layout{type};
};

TEST_F(Filter, EveryOperatorFunctionAndLiteralGivesItsValue) {
  for (const std::string_view truth : {
           "d EQ -2.5",
           "-D eq 2.5",
           "1 add 2 mul 3 sub 4 eq 3",
           "7 div 2 eq 3",
           "-7 div 2 eq -3",
           "7.0 div 2 eq 3.5",
           "-7 mod 4 eq -3",
           "round(D) eq -3",
           "floor(D) eq -3",
           "ceiling(D) eq -2",
           "F eq 86.308525",
           "Price eq 0.1",
           "Big gt 18446744073709551614",
           "On",
           "On eq true",
           "startswith(S, ' Öl')",
           "endswith(trim(S),'well')",
           "contains(S,'l''s')",
           "length(S) eq 11",
           "indexof(S,'l') eq 2",
           "indexof(S,'z') eq -1",
           "substring(S,6) eq 'well '",
           "substring(S,1,2) eq 'Öl'",
           "substring(S,99) eq ''",
           "tolower(S) eq ' öl''s well '",
           "toupper(Letter) eq 'É'",
           "concat(Letter,Letter) eq 'éé'",
           "replace(S,'l','LL') eq ' ÖLL''s weLLLL '",
           "At eq 2026-03-04T06:06:07+01:00",
           "At gt '2026-03-04'",
           "year(At) eq 2026 and month(At) eq 3 and day(At) eq 4",
           "hour(At) eq 5 and minute(At) eq 6 and second(At) eq 7",
           "hour(Local) eq 23 and Local eq 2026-03-02T01:30:00Z",
           R"(years("Run time") eq 1 and days("Run time") eq 400)",
           R"(hours("Run time") eq 1 and minutes("Run time") eq 2 and seconds("Run time") eq 3)",
           "At sub 2026-03-04 eq 05:06:07",
           "G eq 0A000000-0000-0000-0000-00000000000b",
           "G eq '{0a000000-0000-0000-0000-00000000000B}'",
           "Phase eq 2 and Phase eq 'firing'",
           "In/X eq 7",
           "not D gt 0",
           "true or false and false",
       }) {
    EXPECT_TRUE(passes(truth)) << truth;
    EXPECT_FALSE(passes(fmt::format("not ({})", truth))) << truth;
  }
}

TEST_F(Filter, AnyComparisonWithNullIsFalse) {
  for (const std::string_view falsehood :
       {"N eq null", "N ne null", "N ne 1", "N add 1 le 9", "D ne null", "S ne null",
        "Nothing ne 'a'", "length(Nothing) ge 0", "contains(Nothing,'')", "1 div 0 ge 0"}) {
    EXPECT_FALSE(passes(falsehood)) << falsehood;
  }
  EXPECT_THAT(picked("In/X eq 0", R"([{}, {"In":{}}])"), testing::ElementsAre(1));
}

TEST_F(Filter, AMistakeIsNamed) {
  const std::string deep = std::string(100, '(') + "On" + std::string(100, ')');
  std::string wide = "On";
  for (std::size_t term = 0; term < kFilterTerms; ++term) wide += " or On";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"Tmep gt 1", "no property 'Tmep'"},
           {"D > 1", "at character 3"},
           {"D gt", "at the end"},
           {"(On", "')'"},
           {"S eq 'a", "closing quote"},
           {"D add 1", "not a condition"},
           {"D eq 'a'", "a number and text"},
           {"sqrt(D) gt 1", "no function 'sqrt'"},
           {"length(S,S) eq 1", "'length' cannot"},
           {"List eq 1", "cannot be filtered"},
           {"At gt 'noon'", "'noon'"},
           {"Phase eq 'Cold'", "no member 'Cold'"},
           {deep, "nested"},
           {std::string(100, '-') + "1 eq 1", "nested"},
           {wide, "terms"}}) {
    EXPECT_TRUE(fails(EventFilter::parse(text, layout), Code::kInvalid, cause)) << text;
  }
}

TEST_F(Filter, TextCannotBeBlownUp) {
  std::string text = "'aaaaaaaa'";
  for (int level = 0; level < 40; ++level) text = fmt::format("replace({},'a','aaaaaaaa')", text);
  EXPECT_THAT([&] { passes(text + " eq S"); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("builds more than")));
}

// A condition on N, with only the brackets that precedence demands, and what it says of a value.
struct RandomCondition {
  std::string text;
  int tightness;
  std::function<bool(std::optional<int>)> holds;

  std::string within(int outer) const { return tightness < outer ? "(" + text + ")" : text; }
};

RandomCondition random_condition(std::mt19937_64& random, int depth) {
  const auto choice = depth == 0 ? 3 : random() % 4;
  if (choice == 3) {
    const int factor = static_cast<int>(random() % 7) - 3;
    const int bound = static_cast<int>(random() % 9) - 4;
    const bool unequal = random() % 2 == 0;
    return {fmt::format("1 sub N mul {} mod 5 {} {}", factor, unequal ? "ne" : "le", bound), 3,
            [=](auto n) {
              const int left = 1 - n.value_or(0) * factor % 5;
              return n && (unequal ? left != bound : left <= bound);
            }};
  }
  const RandomCondition a = random_condition(random, depth - 1);
  if (choice == 2) return {"not " + a.within(2), 2, [=](auto n) { return !a.holds(n); }};
  const RandomCondition b = random_condition(random, depth - 1);
  if (choice == 1) {
    return {a.within(1) + " and " + b.within(1), 1,
            [=](auto n) { return a.holds(n) && b.holds(n); }};
  }
  return {a.text + " or " + b.text, 0, [=](auto n) { return a.holds(n) || b.holds(n); }};
}

TEST_F(Filter, RandomConditionsAgreeWithTheSameInCpp) {
  const std::vector<std::optional<int>> values{{}, -7, -2, 0, 1, 3, 4};
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    const RandomCondition condition = random_condition(random, 4);
    std::vector<std::uint32_t> expected;
    for (std::uint32_t row = 0; row < values.size(); ++row) {
      if (condition.holds(values[row])) expected.push_back(row);
    }
    EXPECT_EQ(picked(condition.text, R"([{},{"N":-7},{"N":-2},{"N":0},{"N":1},{"N":3},{"N":4}])"),
              expected)
        << "seed " << seed << ": " << condition.text;
  }
}

TEST(ListFilter, TestsMembersInAnyLetterCase) {
  const Stream stream{.id = "Kiln.Öl", .type_id = "T", .modified = kUnixEpoch};
  const auto matches = [&](std::string_view text) {
    return must(must(ListFilter<Stream>::parse(text)).matches(stream));
  };
  EXPECT_TRUE(matches(""));
  EXPECT_TRUE(matches("id eq 'KILN.öl' and toupper(TypeId) eq 't' and year(ModifiedDate) eq 1970"));
  EXPECT_FALSE(matches("endswith(Id,'kiln') or Name ne 'a' or InterpolationMode ge 0"));
  EXPECT_TRUE(fails(ListFilter<Type>::parse("TypeId eq 'a'"), Code::kInvalid, "SdsTypeCode"));
}

}  // namespace
}  // namespace weir
