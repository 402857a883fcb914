#include "table/table.h"

#include <random>

#include "base/numbers.h"
#include "store/testing/test_store.h"
#include "table/grid.h"

namespace weir::table {
namespace {

TEST(RowSet, ReadersThatFollowItsChangesSeeWhatAMapHolds) {
  std::mt19937 random(1);
  const Shape shape{ColumnKind::kInteger, ColumnKind::kText};
  RowSet set(shape, false);
  std::map<std::int64_t, std::string> model;
  std::map<std::uint64_t, std::pair<std::int64_t, std::string>> seen;
  std::uint64_t version = 0;
  // Enough bytes for several compactions.
  for (int round = 0; round < 400; ++round) {
    Rows rows(shape);
    const auto operation = random() % 4 != 0   ? Operation::kUpdate
                           : random() % 4 != 0 ? Operation::kRemove
                                               : Operation::kRemoveWindow;
    const auto first = static_cast<std::int64_t>(random() % 3000);
    for (std::int64_t key = first; key < first + 300;
         key += operation == Operation::kRemoveWindow ? 299 : 1) {
      rows.add_row();
      rows.set_last_key({key});
      rows.columns[1].set_last_text(model[key] = std::string(300, 'x') + std::to_string(round));
    }
    if (is_removal(operation))
      model.erase(model.lower_bound(first), model.lower_bound(first + 300));
    const RowChanges changes = set.changes_since(version);
    set.apply(operation, rows, 0, rows.size());
    if (random() % 5 != 0 && round != 399) continue;

    // The first were taken before the change, which must not have touched them.
    for (const RowChanges& each : {changes, set.changes_since(changes.version)}) {
      if (each.is_whole) seen.clear();
      for (const std::uint64_t serial : each.removed) seen.erase(serial);
      for (const RowRef& row : each.rows)
        seen[row.serial] = {row.key().word, std::string(row.rows->columns[1].text(row.row))};
      version = each.version;
    }
    ASSERT_EQ(seen.size(), model.size()) << round;
    for (const auto& [serial, row] : seen) ASSERT_EQ(row.second, model.at(row.first)) << round;
  }
}

TablePlan windowed_plan() {
  TableSettings given{Settings("", "")};
  const Cells cells{
      {"name", "t"}, {"id_column", "id"}, {"time_id", "at"}, {"barring", "2s"}, {"window", "20s"}};
  must(given.table.read(joined({{{.name = "name"}}, table_settings()}), cells));
  for (const Cells& column : {Cells{{"name", "at"}, {"type", "time"}, {"time_format", "POSIX"}},
                              Cells{{"name", "id"}, {"type", "number"}}, Cells{{"name", "v"}}}) {
    must(given.columns.emplace_back("", "").read(column_settings(), column));
  }
  return must(plan_table(given));
}

// By time and id.
using WindowModel = std::map<std::pair<int, int>, std::string>;

WindowModel rows_in(Table& table) {
  WindowModel found;
  const RowChanges all = must(table.read(Principal::hub()));
  const Grid grid = grid_of(table.plan(), table.row_type(), all.rows, {});
  Scalar room;
  for (std::size_t row = 0; row < grid.size; ++row) {
    const Ticks since = time_at(grid.cell(row, 0, room)->word) - kUnixEpoch;
    const int id = parse_integer<int>(grid.cell(row, 1, room)->text).value_or(0);
    found[{since / std::chrono::seconds(1), id}] =
        grid.cell(row, 2, room).value_or(ScalarView()).text;
  }
  return found;
}

TEST(Table, AWindowAgreesWithAModelThroughPowerCuts) {
  std::mt19937 random(1);
  store::TestStore store;
  WindowModel model;
  // Across 1970, where rounding down is not rounding to zero.
  for (int now = -200; now < 200; store.restart()) {
    Table table(windowed_plan(), store.space(), store.store().system(), store.clock);
    for (int message = 0; message < 20; ++message, now += static_cast<int>(random() % 5)) {
      ASSERT_EQ(rows_in(table), model) << now;
      std::string body;
      for (int record = 0; record < 4; ++record) {
        const int time = now - static_cast<int>(random() % 30);
        const int id = static_cast<int>(random() % 5) - 2;
        std::string& value = model[{time & ~1, id}];
        const bool is_given = random() % 2 == 0;
        if (is_given) value = std::to_string(random());
        body +=
            fmt::format(R"({{"at":{},"id":{},"{}":"{}"}})", time, id, is_given ? "v" : "w", value) +
            "\n";
      }
      must(table.post(Principal::hub(), {body}));
      model.erase(model.begin(), model.lower_bound({model.rbegin()->first.first - 20, INT32_MIN}));
    }
  }
}

}  // namespace
}  // namespace weir::table
