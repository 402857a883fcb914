#pragma once

#include <array>
#include <optional>

#include "query/source.h"

namespace weir::query {

enum class Statistic {
  kCount,
  kMinimum,
  kMaximum,
  kRange,
  kTotal,
  kMean,
  kDeviation,
  kPopulationDeviation,
  kWeightedMean,
  kWeightedDeviation,
  kWeightedPopulationDeviation,
  kSkewness,
  kKurtosis,
};

inline constexpr auto kStatisticNames = std::to_array<std::string_view>(
    {"Count", "Minimum", "Maximum", "Range", "Total", "Mean", "StandardDeviation",
     "PopulationStandardDeviation", "WeightedMean", "WeightedStandardDeviation",
     "WeightedPopulationStandardDeviation", "Skewness", "Kurtosis"});

// One statistic of one property.
struct Figure {
  Statistic statistic;
  const Field* field;
  TypeCode scalar;  // Of the value. That of a time is a time or a time span.
  std::optional<Scalar> value;
};

struct Summary {
  KeyRange interval;
  // The events at its edges, stored or calculated; no row where the modes give none.
  Rows start;
  Rows end;
  std::vector<Figure> figures;
};

// The figures that each summary of the source has, by statistic and then by property, as yet
// without values.
std::vector<Figure> figures_of(const Source& source);

// Summarises `count` equal intervals. docs/reads.md defines the statistics.
Status read_summaries(Source& source, const KeyRange& range, std::size_t count,
                      const std::function<Status(const Summary&)>& sink);

}  // namespace weir::query
