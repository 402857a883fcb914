#include <random>

#include "store/testing/test_store.h"

namespace weir::store {
namespace {

using Entries = std::map<std::string, std::string>;

Entries state_of(TestStore& test) {
  const auto entries = test.store().system().under("test/");
  return {entries.begin(), entries.end()};
}

TEST(SystemLog, SurvivesPowerCutsAndStaysSmall) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937_64 random(seed);
    TestStore test({}, seed);
    Entries model;
    for (int step = 0; step < 300; ++step) {
      if (step % 40 == 0) test.disk.cut_power_after(static_cast<int>(random() % 100));
      const std::string key = std::to_string(random() % 5);
      std::optional<std::string> value;
      Entries after = model;
      after.erase(key);
      if (random() % 4 > 0) {
        value.emplace(5'000, '\0');
        for (char& byte : *value) byte = static_cast<char>(random());
        after[key] = *value;
      }
      if (test.store().system().commit({{"test/" + key, value}}).ok()) model = after;
      if (test.disk.has_power()) continue;
      test.restart();
      if (state_of(test) == after) model = after;
      ASSERT_TRUE(state_of(test) == model);
    }
    std::size_t bytes = 0;
    for (const std::string& path : test.disk.paths_ending(".log"))
      bytes += must(read_file(test.disk, path)).size();
    EXPECT_LT(bytes, 1'000'000);
  }
}

TEST(SystemLog, OneDamagedRecordBeforeTheLastLosesNothing) {
  TestStore test;
  for (const char* key : {"test/first", "test/second"})
    must(test.store().system().commit({{key, "value"}}));
  test.close();
  test.disk.tamper(test.newest_log_file("system"),
                   [](std::string& bytes) { bytes.at(bytes.find("first")) = 'x'; });
  test.restart();
  EXPECT_EQ(state_of(test), (Entries{{"first", "value"}, {"second", "value"}}));
  EXPECT_THAT(test.damage(), testing::HasSubstr("system/"));
}

}  // namespace
}  // namespace weir::store
