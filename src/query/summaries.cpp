#include "query/summaries.h"

#include <numeric>

#include "query/extremes.h"
#include "query/moments.h"
#include "query/walker.h"

namespace weir::query {
namespace {

TypeCode scalar_of_figure(Statistic statistic, TypeCode property) {
  using enum Statistic;
  if (statistic == kCount) return TypeCode::kInt64;
  if (statistic == kMinimum || statistic == kMaximum) return property;
  const bool is_timed = is_instant(property) || property == TypeCode::kTimeSpan;
  if (!is_timed || statistic >= kSkewness) return TypeCode::kDouble;
  const bool is_mean = statistic == kMean || statistic == kWeightedMean;
  return is_mean && is_instant(property) ? TypeCode::kDateTime : TypeCode::kTimeSpan;
}

// The statistics of one property over one interval.
class Tally {
 public:
  Tally(const Field& field, Interpolation mode) : field_(&field), mode_(mode) {}

  void clear() { state_ = {}; }

  // `lengths` has each event's distance from the one before it, and zero for the first of all.
  void add(const Slice& slice, std::span<const double> lengths, bool is_stored) {
    if (is_stored) {
      const auto [lowest, highest] = state_.extremes.add(*field_, slice);
      if (lowest) remember(*slice.rows, *lowest, minimum_);
      if (highest) remember(*slice.rows, *highest, maximum_);
    }
    midpoints_.clear();
    segments_.clear();
    weights_.clear();
    for (std::size_t row = slice.begin; row < slice.end; ++row) {
      const double value = measure(number_at(*field_, *slice.rows, row));
      const double segment = segment_value(state_.previous, value);
      if (!std::isnan(segment) && lengths[row - slice.begin] > 0) {
        segments_.push_back(segment);
        weights_.push_back(lengths[row - slice.begin]);
      }
      state_.previous = value;
      if (std::isnan(value)) continue;
      if (!std::isnan(state_.last_known)) midpoints_.push_back(state_.last_known / 2 + value / 2);
      state_.last_known = value;
    }
    state_.total += std::accumulate(midpoints_.begin(), midpoints_.end(), Number{0});
    state_.plain.add(midpoints_);
    state_.weighted.add(segments_, weights_);
  }

  void fill(Figure& figure) const {
    figure.value.reset();
    if (figure.statistic == Statistic::kMinimum || figure.statistic == Statistic::kMaximum) {
      if (state_.extremes.count == 0) return;
      figure.value = figure.statistic == Statistic::kMinimum ? minimum_ : maximum_;
      return;
    }
    const Number number = calculate(figure.statistic);
    Scalar value;
    if (!std::isnan(number) && scalar_from_number(figure.scalar, number, value).ok()) {
      figure.value = std::move(value);
    }
  }

 private:
  struct State {
    Extremes extremes;
    std::optional<Number> origin;
    double previous = NAN;
    double last_known = NAN;
    Number total = 0;
    Moments plain;
    Moments weighted;
  };

  void remember(const Rows& rows, std::size_t row, Scalar& out) const {
    const ScalarView value = field_->get(rows, row);
    out = {value.word, value.offset_minutes, std::string(value.text)};
  }

  // Times count from the first one, since a double cannot hold all their ticks.
  double measure(Number value) {
    if (!is_instant(field_->scalar) || std::isnan(value)) return static_cast<double>(value);
    if (!state_.origin) state_.origin = value;
    return static_cast<double>(value - *state_.origin);
  }

  double segment_value(double left, double right) const {
    using enum Interpolation;
    const bool has_null = std::isnan(left) || std::isnan(right);
    if (mode_ == kStepwiseLeading || (has_null && mode_ == kNullableLeading)) return left;
    if (mode_ == kStepwiseTrailing || (has_null && mode_ == kNullableTrailing)) return right;
    return left / 2 + right / 2;
  }

  Number calculate(Statistic statistic) const {
    const auto& [extremes, origin, previous, last_known, total, plain, weighted] = state_;
    switch (statistic) {
      case Statistic::kRange:
        return extremes.count == 0 ? kNullNumber : extremes.highest - extremes.lowest;
      case Statistic::kTotal:
        return plain.count == 0 || origin ? kNullNumber : total;
      case Statistic::kMean:
        return origin.value_or(0) + plain.average();
      case Statistic::kDeviation:
        return plain.sample_deviation();
      case Statistic::kPopulationDeviation:
        return plain.population_deviation();
      case Statistic::kWeightedMean:
        return origin.value_or(0) + weighted.average();
      case Statistic::kWeightedDeviation:
        return weighted.sample_deviation();
      case Statistic::kWeightedPopulationDeviation:
        return weighted.population_deviation();
      case Statistic::kSkewness:
        return plain.skewness();
      case Statistic::kKurtosis:
        return plain.excess_kurtosis();
      default:
        return extremes.count;
    }
  }

  const Field* field_;
  Interpolation mode_;
  State state_;
  Scalar minimum_;
  Scalar maximum_;
  std::vector<double> midpoints_;
  std::vector<double> segments_;
  std::vector<double> weights_;
};

class Summarizer {
 public:
  Summarizer(const Source& source, Walker walker)
      : fields_(source.layout().fields().data()),
        walker_(std::move(walker)),
        summary_{.start = Rows(source.layout().shape()),
                 .end = Rows(source.layout().shape()),
                 .figures = figures_of(source)},
        tallies_(source.layout().fields().size()) {
    for (const Figure& figure : summary_.figures) {
      if (figure.field->is_key()) continue;
      const std::size_t place = figure.field - fields_;
      tallies_[place].emplace(*figure.field, source.modes().properties[place]);
    }
  }

  const Axis& axis() const { return walker_.axis(); }
  const Summary& summary() const { return summary_; }

  Status summarize(const Key& first, const Key& last) {
    summary_.interval = {first, last};
    position_.reset();
    events_ = 0;
    for (auto& tally : tallies_) {
      if (tally) tally->clear();
    }
    WEIR_TRY(add_edge(first, summary_.start));
    for (;;) {
      Slice slice = WEIR_TRY(walker_.take_before(last));
      if (slice.empty()) break;
      if (slice.rows->key(slice.begin) == KeyView(first)) ++slice.begin;
      add(slice, true);
    }
    if (KeyView(first) == KeyView(last)) {
      summary_.end = summary_.start;
    } else {
      WEIR_TRY(add_edge(last, summary_.end));
    }
    for (Figure& figure : summary_.figures) {
      if (figure.field->is_key()) {
        figure.value = Scalar{static_cast<std::int64_t>(events_)};
      } else {
        tallies_[figure.field - fields_]->fill(figure);
      }
    }
    return {};
  }

 private:
  Status add_edge(const Key& key, Rows& event) {
    event.clear();
    const bool is_stored = WEIR_TRY(walker_.append_event_at(key, event));
    add({&event, 0, event.size()}, is_stored);
    return {};
  }

  void add(const Slice& slice, bool is_stored) {
    if (slice.empty()) return;
    if (is_stored) events_ += slice.end - slice.begin;
    lengths_.clear();
    Number before = position_.value_or(axis().position(slice.rows->key(slice.begin)));
    for (std::size_t row = slice.begin; row < slice.end; ++row) {
      const Number position = axis().position(slice.rows->key(row));
      lengths_.push_back(static_cast<double>(position - before));
      before = position;
    }
    position_ = before;
    for (auto& tally : tallies_) {
      if (tally) tally->add(slice, lengths_, is_stored);
    }
  }

  const Field* fields_;
  Walker walker_;
  Summary summary_;
  std::vector<std::optional<Tally>> tallies_;  // In the order of the fields.
  std::optional<Number> position_;
  std::size_t events_ = 0;
  std::vector<double> lengths_;
};

}  // namespace

std::vector<Figure> figures_of(const Source& source) {
  const std::vector<Field>& fields = source.layout().fields();
  std::vector<Figure> figures;
  for (std::size_t number = 0; number < kStatisticNames.size(); ++number) {
    const auto statistic = static_cast<Statistic>(number);
    for (std::size_t place = 0; place < fields.size(); ++place) {
      const Field& field = fields[place];
      const bool is_covered = field.is_key()
                                  ? statistic == Statistic::kCount
                                  : is_measurable(field) && source.modes().properties[place] !=
                                                                Interpolation::kDiscrete;
      if (is_covered)
        figures.push_back({statistic, &field, scalar_of_figure(statistic, field.scalar)});
    }
  }
  return figures;
}

Status read_summaries(Source& source, const KeyRange& range, std::size_t count,
                      const std::function<Status(const Summary&)>& sink) {
  Summarizer summarizer(source, WEIR_TRY(Walker::start(source, range.first)));
  Key first = range.first;
  for (std::size_t step = 1; step <= count; ++step) {
    Key last = WEIR_TRY(summarizer.axis().between(range, step, count));
    WEIR_TRY(summarizer.summarize(first, last));
    WEIR_TRY(sink(summarizer.summary()));
    first = std::move(last);
  }
  return {};
}

}  // namespace weir::query
