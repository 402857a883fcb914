#include <random>

#include "store/testing/test_store.h"

namespace weir::store {
namespace {

using namespace std::chrono_literals;

void finish_upkeep(TestStore& test) {
  must(test.space().flush());
  while (must(test.space().merge())) {
  }
}

TEST(HistoryLimits, AgeDropsOldEventsButNeverAStreamsLastAndUncoversNothing) {
  TestStore test({.namespaces = {.history = {.age = 100s}}});
  std::mt19937_64 random(1);
  const auto now = [&] { return test.clock.now().time_since_epoch() / 1s; };
  const Values steady{{now(), 7}};
  test.update("steady", steady);
  Values written;
  for (int step = 0; step < 300; ++step) {
    test.clock.advance(2s);
    const Values some{{now() - static_cast<std::int64_t>(1 + random() % 90), step}, {now(), step}};
    test.update("a", some);
    for (const auto& [key, value] : some) written[key] = value;
    if (random() % 3 == 0) continue;
    if (random() % 20 == 0) test.restart();
    finish_upkeep(test);

    const Values kept = test.read("a");
    ASSERT_EQ(kept, Values(written.find(kept.begin()->first), written.end())) << "step " << step;
    ASSERT_LE(kept.begin()->first, written.lower_bound(now() - 100)->first);
    ASSERT_GE(kept.begin()->first, now() - 113);
    ASSERT_EQ(test.space().history_use().expired.events, written.size() - kept.size());
  }
  EXPECT_EQ(test.read("steady"), steady);
}

TEST(HistoryLimits, SizeDropsWhatWasWrittenFirstAndOnlyInItsNamespace) {
  constexpr std::uint64_t kLimit = 1'000'000;
  for (const char* limited : {"default/default", "default/other"}) {
    TestStore test({.history = {{limited, {.bytes = kLimit}}}});
    std::mt19937_64 random(1);
    std::int64_t written = 0;
    for (int flush = 0; flush < 40; ++flush) {
      Values some;
      while (some.size() < 5000) some[written++] = std::generate_canonical<double, 53>(random);
      test.update("a", some);
      finish_upkeep(test);
    }
    const HistoryUse use = test.space().history_use();
    const Values kept = test.read("a");
    EXPECT_EQ(kept.begin()->first, use.expired.events);
    EXPECT_EQ(kept.size() + use.expired.events, written);
    EXPECT_GT(use.bytes, kLimit * 3 / 4);
    EXPECT_EQ(use.bytes <= kLimit, limited == test.space().name().key());
  }
}

}  // namespace
}  // namespace weir::store
