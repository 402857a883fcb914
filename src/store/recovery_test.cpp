#include "store/testing/test_store.h"

namespace weir::store {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr int kCommits = 6;

// One commit for each value; the first also defines the stream.
Values fill(TestStore& test) {
  Values all;
  for (int i = 0; i < kCommits; ++i) {
    test.update("a", {{i, i + 0.5}});
    all[i] = i + 0.5;
  }
  return all;
}

std::size_t size_of(TestStore& test, const std::string& path) {
  return must(read_file(test.disk, path)).size();
}

bool is_part_of(const Values& part, const Values& all) { return std::ranges::includes(all, part); }

TEST(Recovery, OneFlippedByteAnywhereInTheLogCostsAtMostOneCommit) {
  testing::internal::CaptureStderr();
  for (std::size_t at = 0;; ++at) {
    SCOPED_TRACE("byte " + std::to_string(at));
    TestStore test;
    const Values all = fill(test);
    const std::string path = test.newest_log_file();
    if (at == size_of(test, path)) break;
    const Position end = must(test.space().commits(Principal::hub())).end();
    test.close();
    test.disk.tamper(path, [&](std::string& bytes) { bytes[at] ^= 0x10; });
    test.restart();

    const Values left = test.read("a");
    ASSERT_TRUE(is_part_of(left, all));
    ASSERT_GE(left.size(), kCommits - 1);
    ASSERT_THAT(test.damage(), HasSubstr("is damaged from byte"));
    ASSERT_EQ(must(test.space().commits(Principal::hub())).end().log_id, end.log_id);
    test.update("a", {{100, 1}});
    test.restart();
    ASSERT_EQ(test.read("a").size(), left.size() + 1);
  }
  testing::internal::GetCapturedStderr();
}

TEST(Recovery, ACutOrPaddedLogKeepsItsWholeRecordsAndSetsTheRestAside) {
  for (const int change : {-5, 4096}) {
    TestStore test;
    Values all = fill(test);
    test.close();
    test.disk.tamper(test.newest_log_file(),
                     [&](std::string& bytes) { bytes.resize(bytes.size() + change); });
    test.restart();

    if (change < 0) all.erase(kCommits - 1);
    EXPECT_EQ(test.read("a"), all);
    EXPECT_EQ(test.disk.paths_ending(".bin").size(), 1);
    test.restart();
    EXPECT_THAT(test.damage(), HasSubstr("incomplete record"));
  }
}

TEST(Recovery, ASequenceThatIsGivenOutAgainHasANewEpoch) {
  TestStore test;
  fill(test);
  const Position lost = must(test.space().commits(Principal::hub())).end();
  test.close();
  test.disk.tamper(test.newest_log_file(), [](std::string& bytes) { bytes.pop_back(); });
  test.restart();
  test.update("a", {{100, 1}});

  const CommitReader log = must(test.space().commits(Principal::hub()));
  EXPECT_EQ(log.end().sequence, lost.sequence);
  EXPECT_GT(log.end(), lost);
  EXPECT_EQ(log.surviving(lost), (Position{lost.log_id, lost.epoch, lost.sequence - 1}));
}

TEST(Recovery, ALogThatEndsBeforeItsCheckpointGoesOnAfterIt) {
  TestStore test;
  Values all = fill(test);
  must(test.space().flush());
  test.close();
  test.disk.tamper(test.newest_log_file(),
                   [](std::string& bytes) { bytes.resize(bytes.size() - 70); });
  test.restart();
  test.update("a", {{100, 1}});
  test.restart();

  all[100] = 1;
  EXPECT_EQ(test.read("a"), all);
  EXPECT_GT(must(must(test.space().commits(Principal::hub())).read(kCommits, {0, 0})).lost, 0);
}

TEST(Recovery, OneFlippedByteInASegmentCostsItsBlockOnlyOnceTheLogIsGone) {
  testing::internal::CaptureStderr();
  StoreOptions options;
  options.namespaces.segment_sizes = {1, 1, 2};
  int losses = 0;
  for (std::size_t round = 0;; ++round) {
    const std::size_t at = round / 2;
    const bool log_is_gone = round % 2 == 1;
    SCOPED_TRACE("byte " + std::to_string(at));
    TestStore test(options);
    const Values all = fill(test);
    must(test.space().flush());
    test.clock.advance(25h);
    if (log_is_gone) must(test.space().trim_log());
    const std::string path = test.disk.paths_ending(".seg").at(0);
    if (at == size_of(test, path)) break;
    test.close();
    test.disk.tamper(path, [&](std::string& bytes) { bytes[at] ^= 0x10; });
    test.restart();

    const Values left = test.read("a");
    ASSERT_TRUE(is_part_of(left, all));
    ASSERT_GE(left.size(), kCommits - (log_is_gone ? 1 : 0));
    ASSERT_EQ(left.size() < kCommits, test.damage().find("stream 'a'") != std::string::npos);
    losses += left.size() < kCommits ? 1 : 0;
  }
  testing::internal::GetCapturedStderr();
  EXPECT_GT(losses, 0);
}

TEST(Recovery, ReadsOfASegmentThatRotsFailUntilItIsRebuilt) {
  StoreOptions options;
  options.namespaces.memtable_bytes = 25;
  TestStore test(options);
  Values all = fill(test);
  must(test.write("a", Operation::kRemove, {{1, 0}}));
  must(test.space().flush());
  ASSERT_TRUE(must(test.space().merge()));
  test.update("a", {{2, 7}});
  must(test.space().flush());
  test.disk.tamper(test.disk.paths_ending(".seg").at(0),
                   [](std::string& bytes) { bytes.resize(40); });

  EXPECT_THROW(test.read("a"), std::runtime_error);
  must(test.space().merge());
  all.erase(1);
  all[2] = 7;
  EXPECT_EQ(test.read("a"), all);
  EXPECT_THAT(test.damage(), HasSubstr("rebuilt from the log"));

  test.close();
  must(test.disk.remove(test.disk.paths_ending(".seg").at(0)));
  must(test.open());
  EXPECT_EQ(test.read("a"), all);
}

TEST(Recovery, TheManifestAndCatalogAreRepairedFromTheirCopies) {
  TestStore test;
  const Values all = fill(test);
  must(test.space().flush());
  for (const char* suffix : {"manifest", "manifest.copy", ".catalog", ".catalog.copy"}) {
    test.close();
    test.disk.tamper(test.disk.paths_ending(suffix).at(0),
                     [](std::string& bytes) { bytes.resize(10); });
    test.restart();
    EXPECT_EQ(test.read("a"), all);
    EXPECT_THAT(test.damage(), HasSubstr(suffix + std::string(" is damaged")));
  }
}

TEST(Recovery, HistoryIsNeverDiscardedForWantOfAManifest) {
  TestStore test;
  fill(test);
  must(test.space().flush());
  for (int day = 0; day < 2; ++day) {
    test.clock.advance(25h);
    must(test.space().trim_log());
  }
  test.close();
  for (const char* suffix : {"manifest", "manifest.copy"})
    must(test.disk.remove(test.disk.paths_ending(suffix).at(0)));

  EXPECT_TRUE(fails(test.open(), Code::kDamaged, "restore"));
  EXPECT_EQ(test.disk.paths_ending(".seg").size(), 1);
}

TEST(Recovery, ASecondStoreOnTheFolderIsRefused) {
  TestStore test;
  EXPECT_TRUE(
      fails(Store::open(test.disk, test.clock, "data", {}), Code::kConflict, "another hub"));
}

}  // namespace
}  // namespace weir::store
