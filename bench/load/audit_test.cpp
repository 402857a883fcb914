#include "load/audit.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

namespace weir::load {
namespace {

using namespace std::chrono_literals;

auto fails_with(const char* text) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(text));
}

class AuditTest : public testing::Test {
 protected:
  void replay(Audit& audit, std::size_t begin, std::size_t end) const {
    for (std::size_t event = begin; event < end; ++event) {
      audit.check(written.stream_id(event), written.time(event), written.value(event));
    }
  }

  const Shape shape{.streams = 10, .events = 30};
  const Workload written{shape};
  const Workload regenerated{shape};
  Audit all = Audit::of_all_events(regenerated);
};

TEST_F(AuditTest, AcceptsEveryEventInAnyOrder) {
  replay(all, 15, 30);
  replay(all, 0, 15);
  EXPECT_EQ(all.finish(), 30);
}

TEST_F(AuditTest, RefusesAMissingEvent) {
  replay(all, 0, 29);
  EXPECT_THAT([&] { all.finish(); }, fails_with("missing 1 of 30"));
}

TEST_F(AuditTest, RefusesARepeatedEvent) {
  replay(all, 0, 30);
  EXPECT_THAT([&] { replay(all, 7, 8); }, fails_with("repeated"));
}

TEST_F(AuditTest, RefusesAValueThatIsOneBitOff) {
  const double nearly = std::nextafter(written.value(0), 1e9);
  EXPECT_THAT([&] { all.check(written.stream_id(0), written.time(0), nearly); },
              fails_with("wrong value"));
}

TEST_F(AuditTest, RefusesStreamsAndTimesThatWereNeverWritten) {
  EXPECT_THAT([&] { all.check("other", written.time(0), written.value(0)); }, fails_with("extra"));
  for (const Time time : {written.time(0) - 1s, written.time(0) + 100ns, written.time(29) + 1s}) {
    EXPECT_THAT([&] { all.check(written.stream_id(0), time, written.value(0)); },
                fails_with("extra"));
  }
}

TEST_F(AuditTest, RefusesAStaleLastValue) {
  Audit last = Audit::of_last_values(regenerated);
  EXPECT_THAT([&] { replay(last, 19, 20); }, fails_with("extra"));
  replay(last, 20, 30);
  EXPECT_EQ(last.finish(), 10);
}

}  // namespace
}  // namespace weir::load
