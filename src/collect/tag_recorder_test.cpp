#include "collect/tag_recorder.h"

#include <cmath>

#include "store/testing/test_store.h"

namespace weir::collect {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class TagRecorderTest : public testing::Test {
 protected:
  void start() { recorder.emplace(test.space(), std::vector<TagSpec>{{"tag", TypeCode::kDouble}}); }
  void SetUp() override { start(); }

  void scan(double value, std::string fault = "") {
    test.clock.advance(1s);
    const Reading reading{{.word = word_of(value)}, std::move(fault)};
    must(recorder->record(test.clock.now(), {&reading, 1}));
  }

  // Each as "value quality".
  std::vector<std::string> events() {
    const store::StreamHandle stream = test.stream("tag");
    store::HistoryReader history = must(test.space().history(Principal::hub()));
    history.open(*stream);
    std::vector<std::string> all;
    for (auto slice = must(history.next()); !slice.empty(); slice = must(history.next())) {
      for (std::size_t row = slice.begin; row < slice.end; ++row) {
        const auto get = [&](std::string_view id) {
          return stream->layout().find(id)->get(*slice.rows, row);
        };
        all.push_back(
            fmt::format("{} {}", float_of<double>(get("Value").word), get("Quality").text));
      }
    }
    return all;
  }

  store::TestStore test;
  std::optional<TagRecorder> recorder;
};

TEST_F(TagRecorderTest, AFaultIsRecordedOnceAndNeverAsZero) {
  scan(0, "down");
  scan(50);
  scan(0, "down");
  scan(0, "down");
  scan(50);
  scan(NAN);
  EXPECT_THAT(events(), ElementsAre("50 Good", "50 Bad", "50 Good", "nan Bad"));
}

TEST_F(TagRecorderTest, ADeviceThatIsDownAfterARestartTurnsItsTagsBad) {
  scan(50);
  for (int restarts = 0; restarts < 2; ++restarts) {
    test.restart();
    start();
    scan(0, "down");
  }
  EXPECT_THAT(events(), ElementsAre("50 Good", "50 Bad"));
}

TEST_F(TagRecorderTest, AClockThatWasSetBackOverwritesNothing) {
  scan(1);
  test.clock.advance(-1s);
  scan(2);
  EXPECT_THAT(events(), ElementsAre("1 Good", "2 Good"));
}

TEST_F(TagRecorderTest, AStreamOfAnotherTypeIsLeftAloneUntilItIsDeleted) {
  test.update("tag", {{1, 1}});
  scan(2);
  EXPECT_THAT(recorder->unusable_tag(), testing::HasSubstr("'Reading'"));
  EXPECT_EQ(test.read("tag"), (store::Values{{1, 1}}));

  for (const double value : {3, 4}) {
    must(test.space().delete_stream(Principal::hub(), "tag"));
    scan(value);
    EXPECT_THAT(events(), ElementsAre(fmt::format("{} Good", value)));
  }
  EXPECT_EQ(recorder->unusable_tag(), "");
}

}  // namespace
}  // namespace weir::collect
