#include "base/bytes.h"
#include "base/text.h"
#include "model/field_values.h"
#include "table/grid.h"

namespace weir::table {
namespace {

// Groups times aggregates and grouping columns.
constexpr std::size_t kMostGroupCells = 4'000'000;

enum class Aggregate { kFirst, kRows, kCount, kSum, kAverage, kLeast, kGreatest };

struct Measure {
  Aggregate aggregate;
  std::size_t column = 0;
  ColumnType type = ColumnType::kNumber;
};

struct Tally {
  Number number = 0;
  std::uint64_t count = 0;
  Scalar chosen;

  void add(const Measure& measure, const ScalarView& value) {
    const Number next =
        measure.type == ColumnType::kNumber ? number_of_decimal(value.text) : value.word;
    if (measure.aggregate == Aggregate::kSum || measure.aggregate == Aggregate::kAverage) {
      number += next;
    } else if (count == 0 || (measure.aggregate == Aggregate::kLeast && compare(next, value) < 0) ||
               (measure.aggregate == Aggregate::kGreatest && compare(next, value) > 0)) {
      number = next;
      chosen = {value.word, 0, std::string(value.text)};
    }
    ++count;
  }

  int compare(Number next, const ScalarView& value) const {
    return next == number ? value.text.compare(chosen.text) : next < number ? -1 : 1;
  }

  std::optional<ScalarView> result(Aggregate aggregate, Scalar& room) const {
    if (aggregate == Aggregate::kRows || aggregate == Aggregate::kCount)
      return room = {.text = std::to_string(count)};
    if (count == 0) return std::nullopt;
    if (aggregate != Aggregate::kSum && aggregate != Aggregate::kAverage) return chosen;
    // Whole numbers are exact up to 2^64. Further digits of others would be rounding noise.
    const Number total = aggregate == Aggregate::kSum ? number : number / count;
    const bool is_exact = total == std::floor(total) && std::abs(total) < 0x1p64L;
    return room = {.text = is_exact ? fmt::format("{:.0f}", total) : fmt::format("{:.15g}", total)};
  }
};

Result<Measure> read_measure(const Grid& grid, std::string_view text) {
  constexpr std::pair<std::string_view, Aggregate> kNames[] = {{"count", Aggregate::kCount},
                                                               {"sum", Aggregate::kSum},
                                                               {"avg", Aggregate::kAverage},
                                                               {"min", Aggregate::kLeast},
                                                               {"max", Aggregate::kGreatest}};
  const std::size_t open = text.find('(');
  const auto* known = std::ranges::find_if(
      kNames, [&](const auto& each) { return same_word(each.first, text.substr(0, open)); });
  if (known == std::end(kNames) || open == text.npos || !text.ends_with(')'))
    return invalid("{} is not count, sum, avg, min or max of a column, as in sum(bid)",
                   quote(text));
  const std::size_t column =
      WEIR_TRY(grid.find(trim(text.substr(open + 1, text.size() - open - 2))));
  const Measure measure{known->second, column, grid.headings[column].type};
  const bool adds =
      measure.aggregate == Aggregate::kSum || measure.aggregate == Aggregate::kAverage;
  if (adds && measure.type != ColumnType::kNumber) return invalid("{} needs numbers", quote(text));
  return measure;
}

struct Groups {
  std::vector<Measure> measures;
  std::vector<Tally> tallies;  // Group by group.
};

Status tally_rows(const Grid& grid, std::size_t keys, Groups& groups) {
  const std::size_t width = groups.measures.size();
  boost::unordered_flat_map<std::string, std::size_t, TextHash, std::equal_to<>> starts;
  Buffer key;
  Scalar room;
  for (std::size_t row = 0; row < grid.size; ++row) {
    key.clear();
    for (const Measure& measure : std::span(groups.measures).first(keys)) {
      const auto value = grid.cell(row, measure.column, room);
      key.append(value ? '1' : '0');
      put_signed(key, value ? value->word : 0);
      put_text(key, value ? value->text : "");
    }
    auto start = starts.find(key.view());
    const bool is_new = start == starts.end();
    if (is_new) {
      if (groups.tallies.size() + width > kMostGroupCells)
        return error(Code::kTooLarge, "the groups have more than {} cells", kMostGroupCells);
      start = starts.emplace(key.str(), groups.tallies.size()).first;
      groups.tallies.resize(groups.tallies.size() + width);
    }
    for (std::size_t i = is_new ? 0 : keys; i < width; ++i) {
      const Measure& measure = groups.measures[i];
      Tally& tally = groups.tallies[start->second + i];
      if (measure.aggregate == Aggregate::kRows) {
        ++tally.count;
      } else if (const auto value = grid.cell(row, measure.column, room)) {
        tally.add(measure, *value);
      }
    }
  }
  return {};
}

}  // namespace

Result<Grid> grouped(const Grid& grid, std::string_view group, std::string_view aggregates) {
  const auto groups = std::make_shared<Groups>();
  Grid result;
  for (const std::string& name : split_names(group)) {
    const std::size_t column = WEIR_TRY(grid.find(name).with_context("group"));
    groups->measures.push_back({Aggregate::kFirst, column, grid.headings[column].type});
    result.headings.push_back(grid.headings[column]);
  }
  const std::size_t keys = groups->measures.size();
  groups->measures.push_back({Aggregate::kRows});
  result.headings.push_back({result.find("count").ok() ? "count()" : "count", ColumnType::kNumber});
  for (const std::string& text : split_names(aggregates)) {
    const Measure measure = WEIR_TRY(read_measure(grid, text).with_context("aggregate"));
    groups->measures.push_back(measure);
    result.headings.push_back(
        {text, measure.aggregate == Aggregate::kCount ? ColumnType::kNumber : measure.type});
  }
  if (result.headings.size() > kMostColumns)
    return invalid("at most {} columns and aggregates", kMostColumns);
  WEIR_TRY(tally_rows(grid, keys, *groups));
  const std::size_t width = groups->measures.size();
  if (keys == 0) groups->tallies.resize(width);
  result.size = groups->tallies.size() / width;
  result.cell = [groups, width](std::size_t row, std::size_t column, Scalar& room) {
    return groups->tallies[row * width + column].result(groups->measures[column].aggregate, room);
  };
  return result;
}

}  // namespace weir::table
