// Every read, on seeded histories that span segments and the memtable, against a plain map.

#include <random>

#include "query/join.h"
#include "query/sampled.h"
#include "query/summaries.h"
#include "query/walker.h"
#include "store/testing/test_store.h"

namespace weir::query {
namespace {

using store::Values;
using Events = std::vector<std::pair<std::int64_t, double>>;

constexpr std::int64_t kSecond = Ticks::period::den;
constexpr std::string_view kFilter = "Value gt 300";
bool passes_filter(const std::pair<std::int64_t, double>& event) { return event.second > 300; }

Key key_at(std::int64_t second) { return Key({second * kSecond}); }

Sink collect(Events& events) {
  return [&](const Slice& slice) {
    for (std::size_t row = slice.begin; row < slice.end; ++row) {
      events.emplace_back(slice.rows->key(row).word / kSecond,
                          float_of<double>(slice.rows->columns[1].words[row]));
    }
    return Status();
  };
}

void expect_close(const Events& found, const Events& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t index = 0; index < found.size(); ++index) {
    ASSERT_EQ(found[index].first, expected[index].first);
    ASSERT_NEAR(found[index].second, expected[index].second, 1e-9) << found[index].first;
  }
}

double value_at(const Values& values, std::int64_t second) {
  const auto after = values.lower_bound(second);
  if (after == values.end()) return values.rbegin()->second;
  if (after == values.begin() || after->first == second) return after->second;
  const auto [start, from] = *std::prev(after);
  return from + (after->second - from) * static_cast<double>(second - start) /
                    static_cast<double>(after->first - start);
}

Events model_window(const Values& values, const WindowOptions& options) {
  const std::int64_t start = options.start.key.word / kSecond;
  const std::int64_t end = options.end.key.word / kSecond;
  Values picked(values.lower_bound(start), values.upper_bound(end));
  if (options.start.boundary == Boundary::kOutside && values.begin()->first < start) {
    picked.insert(*std::prev(values.lower_bound(start)));
  }
  if (options.end.boundary == Boundary::kOutside && values.rbegin()->first > end) {
    picked.insert(*values.upper_bound(end));
  }
  for (const Bound& bound : {options.start, options.end}) {
    const std::int64_t second = bound.key.word / kSecond;
    if (bound.boundary == Boundary::kExactOrCalculated) picked[second] = value_at(values, second);
  }
  if (options.start.boundary == Boundary::kInside) picked.erase(start);
  if (options.end.boundary == Boundary::kInside) picked.erase(end);

  Events events(picked.begin(), picked.end());
  if (options.reversed) std::ranges::reverse(events);
  if (options.filter) std::erase_if(events, std::not_fn(passes_filter));
  events.erase(
      events.begin(),
      events.begin() + std::ssize(std::span(events).first(std::min(options.skip, events.size()))));
  events.resize(std::min(options.count, events.size()));
  return events;
}

// Small seeds give a handful of events, so that edges are hit; the last give long histories.
class Reads : public testing::TestWithParam<std::uint64_t> {
 protected:
  Reads() : is_long_(GetParam() >= 10), span_(is_long_ ? 40'000 : 30), random_(GetParam()) {}

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>(random_() % bound); }
  std::int64_t any_second() { return 1 + below(span_ + 10); }
  int rounds() const { return is_long_ ? 6 : 100; }

  Values fill(const std::string& id) {
    Values all;
    for (int layer = 0; layer < 3; ++layer) {
      must(store_.space().flush());
      Values values;
      // A hole in the middle leaves some indexes far from any event.
      for (std::int64_t count = span_ / (layer == 0 ? 3 : 20); count > 0; --count) {
        const std::int64_t second = 5 + below(span_);
        values[second / (span_ / 6) == 3 ? 5 : second] = static_cast<double>(below(1000)) + 0.25;
      }
      store_.update(id, values);
      for (const auto& [second, value] : values) all[second] = value;
    }
    return all;
  }

  Source source(std::string_view id = "a") {
    return {must(store_.space().history(Principal::hub())), store_.stream(id)};
  }

  WindowOptions any_window() {
    const auto [start, end] = std::minmax({any_second(), any_second()});
    WindowOptions options{{key_at(start), static_cast<Boundary>(below(4))},
                          {key_at(end), static_cast<Boundary>(below(4))}};
    if (below(2) == 0) options.filter = must(EventFilter::parse(kFilter, source().layout()));
    return options;
  }

 private:
  bool is_long_;
  std::int64_t span_;
  std::mt19937_64 random_;
  store::TestStore store_;
};

INSTANTIATE_TEST_SUITE_P(Seeds, Reads, testing::Range<std::uint64_t>(0, 12));

TEST_P(Reads, FindGivesTheNearestEventOnTheSideAskedFor) {
  const Values values = fill("a");
  for (int round = 0; round < rounds(); ++round) {
    const std::int64_t second = any_second();
    const auto at_or_after = values.lower_bound(second);
    const auto after = values.upper_bound(second);
    const auto before = [&](auto it) { return it == values.begin() ? values.end() : --it; };
    int mode = 0;
    for (const auto wanted :
         {values.find(second), at_or_after, after, before(after), before(at_or_after)}) {
      const Rows rows = must(source().find(key_at(second), static_cast<SearchMode>(mode++)));
      Events found;
      must(collect(found)({&rows, 0, rows.size()}));
      EXPECT_EQ(found, wanted == values.end() ? Events() : Events{*wanted});
    }
  }
}

TEST_P(Reads, AWindowHonoursBoundariesDirectionFilterSkipAndCount) {
  const Values values = fill("a");
  for (int round = 0; round < rounds(); ++round) {
    WindowOptions options = any_window();
    options.reversed = below(2) == 0;
    if (below(2) == 0) options.skip = any_second() / 10;
    if (below(2) == 0) options.count = any_second() / 5;
    Source stream = source();
    Events found;
    must(must(Window::open(stream, options)).read_all(collect(found)));
    expect_close(found, model_window(values, options));
  }
}

TEST_P(Reads, PagesAddUpToTheWindowAndTheLastSaysSo) {
  const Values values = fill("a");
  for (int round = 0; round < rounds(); ++round) {
    WindowOptions options = any_window();
    const Events expected = model_window(values, options);
    options.count = 1 + expected.size() / (1 + below(8));
    Events found;
    for (bool has_more = true; has_more;) {
      Source stream = source();
      Window page = must(Window::open(stream, options));
      must(page.read_all(collect(found)));
      has_more = must(page.has_more());
      ASSERT_EQ(has_more, found.size() < expected.size());
      if (has_more) options.past = key_at(found.back().first);
    }
    expect_close(found, expected);
  }
}

TEST_P(Reads, CalculatedEventsLieOnTheLineBetweenTheirNeighbours) {
  const Values values = fill("a");
  for (int round = 0; round < rounds(); ++round) {
    const std::int64_t start = any_second() / 4;
    const std::int64_t count = 1 + below(5);
    const std::int64_t step = any_second() / 2;
    Events expected;
    for (std::int64_t second = start; std::ssize(expected) < count; second += step) {
      expected.emplace_back(second, value_at(values, second));
    }
    Source stream = source();
    Events found;
    must(
        read_evenly(stream, {key_at(start), key_at(expected.back().first)}, count, collect(found)));
    expect_close(found, expected);

    std::swap(expected.front(), expected[below(count)]);
    std::vector<Key> keys;
    for (const auto& [second, value] : expected) keys.push_back(key_at(second));
    found.clear();
    must(read_at_keys(stream, keys, collect(found)));
    expect_close(found, expected);
  }
}

// In the order of `Statistic`, from the definitions.
std::vector<double> model_summary(const Values& values, std::int64_t start, std::int64_t end) {
  Values points(values.lower_bound(start), values.upper_bound(end));
  const auto count = static_cast<double>(points.size());
  double lowest = NAN;
  double highest = NAN;
  for (const auto& [second, value] : points) {
    lowest = std::fmin(lowest, value);
    highest = std::fmax(highest, value);
  }
  for (const std::int64_t edge : {start, end}) points[edge] = value_at(values, edge);
  const auto average = [&](bool weighted, double centre, int power) {
    double sum = 0;
    double weights = 0;
    for (auto left = points.begin(), right = std::next(left); right != points.end();
         left = right++) {
      const double weight = weighted ? static_cast<double>(right->first - left->first) : 1;
      sum += weight * std::pow((left->second + right->second) / 2 - centre, power);
      weights += weight;
    }
    return sum / weights;
  };
  const auto n = static_cast<double>(points.size() - 1);
  const double mean = average(false, 0, 1);
  const double variance = average(false, mean, 2);
  const double weighted_variance = average(true, average(true, 0, 1), 2);
  const double correction = n < 2 ? NAN : n / (n - 1);
  const double spread = variance < 1e-12 ? NAN : variance;
  return {count,
          lowest,
          highest,
          highest - lowest,
          mean * n,
          mean,
          std::sqrt(variance * correction),
          std::sqrt(variance),
          average(true, 0, 1),
          std::sqrt(weighted_variance * correction),
          std::sqrt(weighted_variance),
          average(false, mean, 3) / std::pow(spread, 1.5),
          average(false, mean, 4) / (spread * spread) - 3};
}

TEST_P(Reads, SummariesAgreeWithTheirDefinitions) {
  const Values values = fill("a");
  for (int round = 0; round < rounds(); ++round) {
    std::int64_t start = any_second() / 4;
    const std::int64_t length = 1 + any_second() / 2;
    const std::int64_t end = start + length * (1 + below(3));
    const auto check = [&](const Summary& summary) {
      const std::vector<double> expected = model_summary(values, start, start + length);
      for (const Figure& figure : summary.figures) {
        const auto statistic = static_cast<std::size_t>(figure.statistic);
        const auto found = static_cast<double>(
            figure.value ? number_of(figure.scalar, *figure.value) : kNullNumber);
        EXPECT_THAT(found, testing::NanSensitiveDoubleNear(expected[statistic], 1e-6))
            << kStatisticNames.at(statistic) << " from " << start;
      }
      start += length;
      return Status();
    };
    Source stream = source();
    must(read_summaries(stream, {key_at(start), key_at(end)}, (end - start) / length, check));
    EXPECT_EQ(start, end);
  }
}

TEST_P(Reads, ASampleKeepsTheEndsAndPeaksOfEachInterval) {
  const Values values = fill("a");
  for (int round = 0; round < rounds(); ++round) {
    const WindowOptions options = any_window();
    const std::int64_t start = options.start.key.word / kSecond;
    const std::int64_t end = options.end.key.word / kSecond;
    const std::int64_t intervals = 1 + below(4);
    std::map<std::int64_t, Events> parts;
    for (const auto& event : model_window(values, options)) {
      const std::int64_t second = event.first;
      parts[second < start  ? -1
            : second > end  ? intervals
            : second == end ? intervals - 1
                            : (second - start) * intervals / (end - start)]
          .push_back(event);
    }
    Values expected;
    for (const auto& [part, events] : parts) {
      const auto value = &Events::value_type::second;
      expected.insert({events.front(), events.back(), *std::ranges::min_element(events, {}, value),
                       *std::ranges::max_element(events, {}, value)});
    }
    Source stream = source();
    Events found;
    must(read_sampled(stream, options, intervals, {{"value"}}, collect(found)));
    expect_close(found, {expected.begin(), expected.end()});
  }
}

TEST_P(Reads, JoinsPairEventsByKey) {
  const std::array<Values, 2> values{fill("a"), fill("b")};
  const std::pair<std::int64_t, double> absent{-1, 0};
  for (int round = 0; round < rounds(); ++round) {
    const auto mode = static_cast<JoinMode>(round % 5);
    std::vector<JoinedStream> streams{{source("a"), any_window()}, {source("b"), any_window()}};
    std::map<std::int64_t, std::array<std::optional<double>, 2>> rows;
    for (std::size_t side = 0; side < 2; ++side) {
      if (mode == JoinMode::kInterpolated) streams[side].window.filter.reset();
      for (const auto& [second, value] : model_window(values[side], streams[side].window)) {
        rows[second][side] = value;
      }
    }
    Events expected;
    for (auto& [second, row] : rows) {
      if (is_merge(mode)) {
        const bool left_wins = !row[1] || (row[0] && mode == JoinMode::kMergeLeft);
        expected.emplace_back(second, *row[left_wins ? 0 : 1]);
      } else if (mode != JoinMode::kInner || (row[0] && row[1])) {
        for (std::size_t side = 0; side < 2; ++side) {
          if (mode == JoinMode::kInterpolated) row[side] = value_at(values[side], second);
          expected.push_back(row[side] ? std::pair(second, *row[side]) : absent);
        }
      }
    }
    Events found;
    must(read_join(streams, mode, SIZE_MAX, [&](std::span<const Slice> events) {
      for (const Slice& event : events) {
        event.empty() ? found.push_back(absent) : must(collect(found)(event));
      }
      return Status();
    }));
    expect_close(found, expected);
  }
}

}  // namespace
}  // namespace weir::query
