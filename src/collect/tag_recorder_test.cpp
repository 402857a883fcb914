#include "collect/tag_recorder.h"

#include <cmath>
#include <random>

#include "model/event_writer.h"
#include "store/testing/test_store.h"

namespace weir::collect {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class TagRecorderTest : public testing::Test {
 protected:
  void start(Cells cells = {}) {
    cells["name"] = "tag";
    Settings settings("", "test");
    must(settings.read(common_tag_settings(), cells));
    recorder.emplace(test.space(), "plc",
                     std::vector{must(read_tag_spec(settings, TypeCode::kEmpty))});
  }
  void SetUp() override { start(); }

  void record(const Reading& reading) {
    test.clock.advance(1s);
    must(recorder->record(test.clock.now(), {&reading, 1}));
  }
  void scan(double value, std::optional<Time> source_time = {}) {
    record({.type = TypeCode::kDouble, .value = {word_of(value)}, .source_time = source_time});
  }
  void fail() { record(Reading::fault(0, "down")); }

  // Each as these properties, with spaces between and without quotes.
  std::vector<std::string> events(const std::vector<tag::Property>& shown = {tag::kValue,
                                                                             tag::kQuality}) {
    const store::StreamHandle stream = test.stream("tag");
    store::HistoryReader history = must(test.space().history(Principal::hub()));
    history.open(*stream);
    std::vector<std::string> all;
    for (auto slice = must(history.next()); !slice.empty(); slice = must(history.next())) {
      for (std::size_t row = slice.begin; row < slice.end; ++row) {
        Buffer out;
        for (const tag::Property which : shown) {
          if (!out.empty()) out.append(' ');
          if (which == tag::kTimestamp) {
            write_time(out, time_at(slice.rows->key(row).word));
          } else {
            EventWriter().write_value(out, stream->layout().fields()[which], *slice.rows, row);
          }
        }
        std::erase(all.emplace_back(out.str()), '"');
      }
    }
    return all;
  }

  store::TestStore test;
  std::optional<TagRecorder> recorder;
};

TEST_F(TagRecorderTest, AFaultIsRecordedOnceAndNeverAsZero) {
  fail();
  scan(50);
  fail();
  fail();
  scan(50);
  scan(NAN);
  EXPECT_THAT(events(), ElementsAre("50 Good", "50 Bad", "50 Good", "NaN Bad"));
}

TEST_F(TagRecorderTest, AClockThatWasSetBackOverwritesNothing) {
  scan(1);
  test.clock.advance(-10s);
  scan(2);
  EXPECT_THAT(events(), ElementsAre("1 Good", "2 Good"));
}

TEST_F(TagRecorderTest, ScalingIsLinearAndLeavesNoBinaryNoise) {
  start({{"raw_min", "4000"},
         {"raw_max", "20000"},
         {"scaled_min", "0"},
         {"scaled_max", "250"},
         {"clamp", "true"}});
  for (const double raw : {12000.0, 3000.0, 21000.0, double{INFINITY}}) scan(raw);
  start({{"scale", "0.1"}, {"offset", "-273.1"}});
  for (const double raw : {2731, 2966}) scan(raw);
  EXPECT_THAT(events({tag::kValue, tag::kRaw, tag::kQuality}),
              ElementsAre("125 12000 Good", "0 3000 Good", "250 21000 Good",
                          "Infinity Infinity Bad", "0 2731 Good", "23.5 2966 Good"));
}

TEST_F(TagRecorderTest, AnAlarmBeginsAtItsLimitAndEndsPastItsDeadband) {
  start({{"lolo", "5"},
         {"lo", "10"},
         {"hi", "80"},
         {"hihi", "90"},
         {"alarm_deadband", "2"},
         {"deadband", "500"}});
  for (const double value : {79.9, 80.0, 78.0, 77.9, 90.0, 88.0, 79.0, 5.0, 7.0, 7.1, 12.0, 12.1})
    scan(value);
  EXPECT_THAT(events({tag::kValue, tag::kStatus}),
              ElementsAre("79.9 Normal", "80 Hi", "77.9 Normal", "90 HiHi", "79 Hi", "5 LoLo",
                          "7.1 Lo", "12.1 Normal"));
}

TEST_F(TagRecorderTest, TheDeadbandFollowsSlowDriftAndSurvivesWhatIsNotANumber) {
  start({{"deadband", "0.2"}});
  for (const double value :
       {0.1, 0.2, 0.3, 0.4, double{NAN}, double{NAN}, -double{INFINITY}, 0.4, 0.5})
    scan(value);
  EXPECT_THAT(events(),
              ElementsAre("0.1 Good", "0.4 Good", "NaN Bad", "-Infinity Bad", "0.4 Good"));
}

TEST_F(TagRecorderTest, AStepOfOneInAHugeIntegerIsAChange) {
  start({{"deadband", "0.5"}});
  for (const std::int64_t value :
       {9007199254740992, 9007199254740993, 9007199254740993, INT64_MIN}) {
    record({.type = TypeCode::kInt64, .value = {value}});
  }
  EXPECT_THAT(events({tag::kValue}),
              ElementsAre("9007199254740992", "9007199254740993", "-9223372036854775808"));
}

TEST_F(TagRecorderTest, ASourceTimeThatCannotBeTheKeyIsKeptBesideIt) {
  const Time steady = test.clock.now() - 1h;
  scan(50, steady);
  scan(50, steady);
  fail();
  scan(50, steady);
  scan(51, steady + 25h);
  scan(52, steady + 1h + 5500ms);
  EXPECT_THAT(events({tag::kTimestamp, tag::kQuality, tag::kSourceTime}),
              ElementsAre("2026-03-01T07:00:00Z Good null", "2026-03-01T08:00:03Z Bad null",
                          "2026-03-01T08:00:04Z Good 2026-03-01T07:00:00Z",
                          "2026-03-01T08:00:05Z Good 2026-03-02T08:00:00Z",
                          "2026-03-01T08:00:05.5Z Good null"));
}

TEST_F(TagRecorderTest, RestartsChangeNothingAndTheLastEventAlwaysHasTheLatestQuality) {
  const Cells rules{{"scale", "2"}, {"hi", "10"}, {"alarm_deadband", "4"}, {"deadband", "3"}};
  const std::vector all{tag::kValue, tag::kQuality, tag::kReason, tag::kStatus, tag::kRaw};
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::vector<std::vector<std::string>> outcomes;
    for (const bool restarts : {false, true}) {
      std::mt19937 random(seed);
      start(rules);
      scan(0);
      for (int step = 0; step < 30; ++step) {
        if (restarts) start(rules);
        const bool is_down = random() % 4 == 0;
        const Time source_time = test.clock.now() + 1s * (static_cast<int>(random() % 200) - 150);
        is_down ? fail() : scan(static_cast<double>(random() % 8), source_time);
        ASSERT_EQ(events({tag::kQuality}).back(), is_down ? "Bad" : "Good");
      }
      outcomes.push_back(events(all));
      must(test.space().delete_stream(Principal::hub(), "tag"));
    }
    EXPECT_EQ(outcomes[0], outcomes[1]);
  }
}

TEST_F(TagRecorderTest, AValueThatItsStreamCannotHoldMakesTheTagBadUntilThatIsDeleted) {
  const Reading text{.type = TypeCode::kString, .value = {.text = "on"}};
  scan(1);
  record({.type = TypeCode::kInt64, .value = {2}});
  record({.type = TypeCode::kInt64, .value = {9007199254740993}});
  record(text);
  EXPECT_THAT(events(), ElementsAre("1 Good", "2 Good", "2 Bad", "2 Bad"));
  must(test.space().delete_stream(Principal::hub(), "tag"));
  record(text);
  EXPECT_THAT(events(), ElementsAre("on Good"));
}

TEST_F(TagRecorderTest, AStreamThatIsNotATagsIsLeftAloneUntilItIsDeleted) {
  test.update("tag", {{1, 1}});
  scan(2);
  EXPECT_THAT(std::string(recorder->fault_of(0)), testing::HasSubstr("not a tag"));
  EXPECT_EQ(test.read("tag"), (store::Values{{1, 1}}));

  for (const double value : {3, 4}) {
    must(test.space().delete_stream(Principal::hub(), "tag"));
    scan(value);
    EXPECT_THAT(events(), ElementsAre(fmt::format("{} Good", value)));
  }
  EXPECT_TRUE(recorder->faults().empty());
}

}  // namespace
}  // namespace weir::collect
