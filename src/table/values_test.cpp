#include <random>

#include "base/testing/expect.h"
#include "model/decimal.h"
#include "table/number_text.h"
#include "table/time_format.h"

namespace weir::table {
namespace {

std::string time_read(std::string_view pattern, std::string_view text) {
  const auto moment = must(TimeFormat::make(pattern)).read(text);
  return moment ? format_time(moment->time) : "refused";
}

std::string number_read(std::string_view text, char mark = '.') {
  std::string scratch;
  return std::string(stored_number(text, mark, scratch).value_or("refused"));
}

TEST(TimeFormat, ReadsBothDialects) {
  const std::array<std::string_view, 3> cases[] = {
      {"yyyy-MM-dd HH:mm:ss.ffffff", "2027-01-15 08:00:00.000250", "2027-01-15T08:00:00.00025Z"},
      {"yyyy-MM-dd HH:mm:ss.ffffff", "2027-01-15T08:00:00", "2027-01-15T08:00:00Z"},
      {"yyyy-MM-dd HH:mm:ss,SSSSSSSSS", "2027-01-15 08:00:00,123456789",
       "2027-01-15T08:00:00.1234567Z"},
      {"yyyy-MM-dd'T'HH:mm:ssK", "2027-01-15T09:00:00+01:00", "2027-01-15T08:00:00Z"},
      {"yyyy-MM-dd'T'HH:mm:ssX", "2027-01-15T02:30:00-0530", "2027-01-15T08:00:00Z"},
      {"yyyyMMdd-HH:mm:ss.SSS", "20270115-08:00:01.500", "2027-01-15T08:00:01.5Z"},
      {"yyyyMMddHHmmssfff", "20270115080001500", "2027-01-15T08:00:01.5Z"},
      {"yyyyMMdd-HH:mm:ss", "20261231-23:59:60", "2027-01-01T00:00:00Z"},
      {"M/d/yy h:mm tt", "1/15/27 12:05 am", "2027-01-15T00:05:00Z"},
      {"EEE, dd MMM yyyy hh:mm a", "Fri, 15 JAN 2027 12:05 PM", "2027-01-15T12:05:00Z"},
      {"POSIX", "1800000000.25", "2027-01-15T08:00:00.25Z"},
      {"POSIX", "-0.5", "1969-12-31T23:59:59.5Z"},
      {"POSIXMILLIS", "1800000000123", "2027-01-15T08:00:00.123Z"},
      {"POSIXNANOS", "1800000000123456789", "2027-01-15T08:00:00.1234567Z"},
      {"POSIX", "1800000000123", "refused"},
      {"POSIX", "9223372036854775807", "refused"},
      {"yyyy-MM-dd", "2027-02-29", "refused"},
      {"yyyy-MM-dd", "2027-02-28 08:00", "refused"},
      {"yyyy-MM-dd", "0000-01-01", "refused"},
      {"dd MMM yyyy", "15 Jam 2027", "refused"},
  };
  for (const auto& [pattern, text, wanted] : cases)
    EXPECT_EQ(time_read(pattern, text), wanted) << text;
  EXPECT_TRUE(fails(TimeFormat::make("yyyy-MM-dd hh:mm"), Code::kInvalid, "needs tt"));
  EXPECT_TRUE(fails(TimeFormat::make("yyyy-MM-dd Q"), Code::kInvalid, "stands for nothing"));
}

TEST(NumberText, TakesSeparatorsOnlyWhereTheyAreUnmistakable) {
  EXPECT_EQ(number_read("+1,234.50"), "1234.5");
  EXPECT_EQ(number_read("1,234,567"), "1234567");
  EXPECT_EQ(number_read("-1.234,5", ','), "-1234.5");
  EXPECT_EQ(number_read("1\u00A0234", ','), "1234");
  EXPECT_EQ(number_read("1,5E+3", ','), "1500");
  EXPECT_EQ(number_read("1e-30"), "1e-30");
  for (const char* text :
       {"1,234", "1,5", "12,34.5", "1.2,345", "1.2.3", "-", "1e999", "0x10", "+-1", "inf"})
    EXPECT_EQ(number_read(text), "refused") << text;
  EXPECT_EQ(number_read("1.5", ','), "refused");
}

TEST(NumberText, AgreesWithTheDecimalType) {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text(1 + random() % 8, ' ');
    for (char& c : text) c = "000159.-"[random() % 8];
    EXPECT_EQ(number_read(text), canonical_decimal(text).value_or("refused")) << text;
  }
}

}  // namespace
}  // namespace weir::table
