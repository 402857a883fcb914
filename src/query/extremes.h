#pragma once

#include <optional>

#include "model/field_values.h"
#include "query/source.h"

namespace weir::query {

// The lowest and highest value of a field so far. Nulls and NaN are passed over.
struct Extremes {
  // The first rows of a slice that set a new record, if any did.
  struct Records {
    std::optional<std::size_t> lowest;
    std::optional<std::size_t> highest;
  };

  Records add(const Field& field, const Slice& slice) {
    Records records;
    for (std::size_t row = slice.begin; row < slice.end; ++row) {
      const Number value = number_at(field, *slice.rows, row);
      if (std::isnan(value)) continue;
      if (count == 0 || value < lowest) {
        lowest = value;
        records.lowest = row;
      }
      if (count == 0 || value > highest) {
        highest = value;
        records.highest = row;
      }
      ++count;
    }
    return records;
  }

  std::size_t count = 0;
  Number lowest = 0;
  Number highest = 0;
};

}  // namespace weir::query
