#include "model/key_codec.h"

#include "base/testing/expect.h"

namespace weir {
namespace {

using namespace std::string_literals;

void expect_ascending(std::vector<TypeCode> parts, const std::vector<std::string>& indexes) {
  const KeyCodec codec(std::move(parts));
  const KeyRange everything;
  Key previous = everything.first;
  for (const std::string& index : indexes) {
    const Key key = must(codec.parse(index));
    EXPECT_TRUE(&index == indexes.data() ? KeyView(key) >= previous : KeyView(key) > previous)
        << index;
    EXPECT_TRUE(KeyView(key) <= everything.last) << index;
    EXPECT_EQ(codec.format(key), index);
    previous = key;
  }
}

TEST(KeyCodec, KeysSortAsTheirValuesAndReadBack) {
  expect_ascending({TypeCode::kInt64}, {"-9223372036854775808", "-1", "0", "9223372036854775807"});
  expect_ascending({TypeCode::kUInt64},
                   {"0", "9223372036854775807", "9223372036854775808", "18446744073709551615"});
  for (const TypeCode code : {TypeCode::kSingle, TypeCode::kDouble}) {
    expect_ascending({code}, {"-Infinity", "-2.5", "-1e-30", "0", "1e-30", "0.1", "Infinity"});
  }
  expect_ascending({TypeCode::kDecimal},
                   {"-100", "-9.5", "-9.25", "0", "0.0000000000000000000000000001", "9.25",
                    "79228162514264337593543950335"});
  expect_ascending({TypeCode::kString}, {"", "a", "a\0"s, "a\0b"s, "a|b", "é"});
  expect_ascending({TypeCode::kBoolean}, {"false", "true"});
  expect_ascending({TypeCode::kTimeSpan}, {"-00:00:01", "00:00:00", "1.00:00:00"});
}

TEST(KeyCodec, CompoundKeysSortPartByPart) {
  expect_ascending(
      {TypeCode::kString, TypeCode::kInt32, TypeCode::kDateTime},
      {"a|-1|2026-03-02T00:00:00Z", "a|2|2026-03-01T00:00:00Z", "a|2|2026-03-01T00:00:01Z",
       "a|10|0001-01-01T00:00:00Z", "ab|-5|2026-03-01T00:00:00Z"});
  EXPECT_TRUE(
      fails(KeyCodec({TypeCode::kInt32, TypeCode::kInt32}).parse("1"), Code::kInvalid, "2 parts"));
}

TEST(KeyCodec, EqualValuesAreOneKey) {
  const auto same = [](TypeCode code, std::string_view a, std::string_view b) {
    return KeyView(must(KeyCodec({code}).parse(a))) == KeyView(must(KeyCodec({code}).parse(b)));
  };
  EXPECT_TRUE(same(TypeCode::kDouble, "-0.0", "0"));
  EXPECT_TRUE(same(TypeCode::kDecimal, "1.50", "15e-1"));
  EXPECT_TRUE(same(TypeCode::kDecimal, "-0", "0.0"));
  EXPECT_TRUE(same(TypeCode::kDateTimeOffset, "2026-03-01T09:00:00+01:00", "2026-03-01T08:00:00Z"));
  EXPECT_TRUE(fails(KeyCodec({TypeCode::kDouble}).parse("NaN"), Code::kInvalid));
}

}  // namespace
}  // namespace weir
