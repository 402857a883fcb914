#include "model/batch.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace weir {
namespace {

TEST(Batch, GroupingKeepsEachStreamsRowsInOrder) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937_64 random(seed);
    Batch batch;
    std::vector<StreamNumber> first_seen;
    std::map<StreamNumber, std::vector<std::int64_t>> expected;
    for (std::int64_t key = 0; key < static_cast<std::int64_t>(seed % 30); ++key) {
      const auto stream = static_cast<StreamNumber>(random() % 6);
      const auto block =
          batch.block_for({ColumnKind::kInteger,
                           index_of(stream) % 2 == 0 ? ColumnKind::kText : ColumnKind::kFloat64});
      batch.blocks[block].add_row();
      batch.blocks[block].set_last_key({key});
      batch.add(stream, Operation::kUpdate, block, 1);
      if (expected[stream].empty()) first_seen.push_back(stream);
      expected[stream].push_back(key);
    }

    batch.group_by_stream();
    ASSERT_EQ(batch.changes.size(), first_seen.size());
    for (std::size_t i = 0; i < first_seen.size(); ++i) {
      const Change& change = batch.changes[i];
      const auto& keys = batch.rows_of(change).columns[0].words;
      EXPECT_EQ(change.stream, first_seen[i]);
      EXPECT_EQ(std::vector(keys.begin() + change.first, keys.begin() + change.end()),
                expected[change.stream]);
    }
  }
}

}  // namespace
}  // namespace weir
