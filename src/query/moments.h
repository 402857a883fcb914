#pragma once

#include <cstddef>
#include <span>

namespace weir::query {

// The mean and central moments of weighted values. Each batch is centred on its own mean before
// it is merged in, so large values with a small spread lose no digits.
struct Moments {
  // `weights` is empty where each value counts once.
  void add(std::span<const double> values, std::span<const double> weights = {});

  // These are NaN where they are undefined.
  double average() const;
  double population_deviation() const;
  double sample_deviation() const;
  double skewness() const;
  double excess_kurtosis() const;

  std::size_t count = 0;
  double weight = 0;
  double mean = 0;
  // The weighted sums of the second to fourth powers of the distances from the mean.
  double m2 = 0;
  double m3 = 0;
  double m4 = 0;
};

}  // namespace weir::query
