#include "store/testing/simulation.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace weir::store {
namespace {

// Each torn write is reported, which is thousands of lines here.
class StoreSimulation : public testing::Test {
  void SetUp() override { testing::internal::CaptureStderr(); }
  void TearDown() override { testing::internal::GetCapturedStderr(); }
};

TEST_F(StoreSimulation, AcknowledgedChangesSurviveFailuresAndPowerCuts) {
  const char* wanted = std::getenv("WEIR_SEEDS");
  const std::uint64_t seeds = wanted == nullptr ? 200 : std::stoull(wanted);
  for (std::uint64_t seed = 0; seed < seeds; ++seed)
    ASSERT_EQ(simulate(seed), "") << "seed " << seed;
}

TEST_F(StoreSimulation, NoticesEachKindOfMissingSync) {
  for (const char* ignored :
       {".log", "default/log/.", ".seg", ".catalog", "manifest", "history/."}) {
    std::uint64_t seed = 0;
    while (seed < 200 && simulate(seed, ignored).empty()) ++seed;
    EXPECT_LT(seed, 200) << "no run failed without the syncs of " << ignored;
  }
}

}  // namespace
}  // namespace weir::store
