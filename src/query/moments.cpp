#include "query/moments.h"

#include <cmath>

namespace weir::query {
namespace {

Moments moments_of(std::span<const double> values, std::span<const double> weights) {
  const auto weight_at = [&](std::size_t index) { return weights.empty() ? 1 : weights[index]; };
  Moments batch{.count = values.size()};
  // Measured from the first value, so that equal values have exactly no spread.
  double excess = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    batch.weight += weight_at(index);
    excess += weight_at(index) * (values[index] - values[0]);
  }
  batch.mean = values[0] + excess / batch.weight;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double distance = values[index] - batch.mean;
    const double square = weight_at(index) * distance * distance;
    batch.m2 += square;
    batch.m3 += square * distance;
    batch.m4 += square * distance * distance;
  }
  return batch;
}

}  // namespace

// Pébay's formulas for the moments of two sets together.
void Moments::add(std::span<const double> values, std::span<const double> weights) {
  if (values.empty()) return;
  const Moments batch = moments_of(values, weights);
  if (count == 0) {
    *this = batch;
    return;
  }
  const double total = weight + batch.weight;
  const double a = weight / total;
  const double b = batch.weight / total;
  const double gap = batch.mean - mean;
  const double spread = gap * gap * a * b * total;
  m4 += batch.m4 + spread * gap * gap * (a * a - a * b + b * b) +
        6 * gap * gap * (a * a * batch.m2 + b * b * m2) + 4 * gap * (a * batch.m3 - b * m3);
  m3 += batch.m3 + spread * gap * (a - b) + 3 * gap * (a * batch.m2 - b * m2);
  m2 += batch.m2 + spread;
  mean += gap * b;
  weight = total;
  count += batch.count;
}

double Moments::average() const { return count == 0 ? NAN : mean; }

double Moments::population_deviation() const { return count == 0 ? NAN : std::sqrt(m2 / weight); }

double Moments::sample_deviation() const {
  const auto n = static_cast<double>(count);
  return count < 2 ? NAN : std::sqrt(m2 / weight * n / (n - 1));
}

double Moments::skewness() const { return m2 > 0 ? m3 / m2 / population_deviation() : NAN; }

double Moments::excess_kurtosis() const { return m2 > 0 ? m4 / m2 * weight / m2 - 3 : NAN; }

}  // namespace weir::query
