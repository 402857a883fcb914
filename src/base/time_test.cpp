#include "base/time.h"

#include <gtest/gtest.h>

#include <ctime>
#include <random>

namespace weir {
namespace {

using namespace std::chrono_literals;

std::string normalised(std::string_view text) {
  const auto time = parse_time(text);
  return time ? format_time(time->utc) : "refused";
}

TEST(Time, EverySpellingReadsAsUtc) {
  EXPECT_EQ(normalised("2026-03-01T08:00:00Z"), "2026-03-01T08:00:00Z");
  EXPECT_EQ(normalised("2026-03-01 08:00:00.250"), "2026-03-01T08:00:00.25Z");
  EXPECT_EQ(normalised("2026-03-01t00:30+01:00"), "2026-02-28T23:30:00Z");
  EXPECT_EQ(normalised("2026-03-01T08:00:00-0530"), "2026-03-01T13:30:00Z");
  EXPECT_EQ(normalised("2024-02-29"), "2024-02-29T00:00:00Z");
  EXPECT_EQ(normalised("2026-03-01T08:00:00.123456789012Z"), "2026-03-01T08:00:00.1234567Z");
  EXPECT_EQ(parse_time("0001-01-01T00:00:00Z")->utc, kMinTime);
  EXPECT_EQ(parse_time("9999-12-31T23:59:59.9999999Z")->utc, kMaxTime);
}

TEST(Time, ImpossibleTimesAreRefused) {
  for (const char* text :
       {"", "2026", "2026-02-29", "2026-13-01", "2026-03-01T24:00:00Z", "2026-03-01T08:00:00.Z",
        "2026-03-01T08:00:00Zx", "01/02/2026", "0000-12-31", "0001-01-01T00:00:00+01:00",
        "9999-12-31T23:59:59-01:00"}) {
    EXPECT_EQ(normalised(text), "refused") << text;
  }
}

TEST(Time, AgreesWithTheCLibraryAndReadsBack) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const Time time = time_at(static_cast<std::int64_t>(random() % (ticks_of(kMaxTime) + 1)));
    const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time - kUnixEpoch).count();
    std::tm fields{};
    char expected[32];
    std::strftime(expected, sizeof expected, "%04Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &fields));
    const std::string text = format_time(time);
    ASSERT_EQ(text.substr(0, 19), expected);
    ASSERT_EQ(parse_time(text)->utc, time) << text;
  }
}

TEST(TimeSpan, ReadsBackOverItsWholeRange) {
  for (const char* text : {"00:00:00", "01:30:00", "-2.03:04:05.5000000",
                           "10675199.02:48:05.4775807", "-10675199.02:48:05.4775808"}) {
    Buffer written;
    write_time_span(written, parse_time_span(text).value());
    EXPECT_EQ(written.view(), text);
  }
  EXPECT_FALSE(parse_time_span("10675199.02:48:05.4775808"));
  EXPECT_FALSE(parse_time_span("90"));
}

TEST(Duration, NeedsAUnit) {
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration("1.5 S"), 1500ms);
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(format_duration(48h), "2d");
  for (const char* text : {"", "5", "s", "-1s", "1,5s", "1 week", "99999999999d"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

}  // namespace
}  // namespace weir
