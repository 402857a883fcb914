#include "store/column_codec.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "model/scalar.h"

namespace weir::store {
namespace {

// Returns the encoded size.
std::size_t expect_reads_back(const Rows& rows) {
  Buffer head;
  Buffer body;
  ColumnEncoder().encode(rows, head, body);
  ByteReader head_reader(head.view());
  ByteReader body_reader(body.view());
  Rows decoded;
  decode_rows(head_reader, body_reader, decoded);
  EXPECT_TRUE(head_reader.ok() && head_reader.rest().empty());
  EXPECT_TRUE(body_reader.ok() && body_reader.rest().empty());
  EXPECT_EQ(decoded.shape(), rows.shape());
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    EXPECT_EQ(decoded.columns.at(i).words, rows.columns[i].words) << "column " << i;
    EXPECT_EQ(decoded.columns.at(i).bytes, rows.columns[i].bytes);
  }
  return head.size() + body.size();
}

TEST(ColumnCodec, EveryBitReadsBack) {
  const std::vector<double> odd_floats{0.0,    -0.0,  NAN,       -NAN, INFINITY,
                                       5e-324, 1e300, 0.1 + 0.2, 1e15};
  const std::vector<std::int64_t> odd_integers{0, -1, INT64_MIN, INT64_MAX};
  for (std::uint64_t seed = 0; seed < 2'000; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    std::mt19937_64 random(seed);
    const auto below = [&](std::uint64_t bound) {
      return static_cast<std::int64_t>(random() % bound);
    };
    const std::int64_t oddity = below(4) * below(40);  // In percent.
    const std::int64_t step = below(3) * below(1'000'000);
    const std::int64_t jitter = 1 + below(3) * below(300);
    const std::int64_t drift = below(2) * below(100);
    const double power = std::pow(10.0, below(8));

    Rows rows(
        {ColumnKind::kInteger, ColumnKind::kFloat64, ColumnKind::kFloat32, ColumnKind::kText});
    for (std::int64_t row = 0, count = below(150); row < count; ++row) {
      const std::int64_t integer =
          (row * step + row * row * drift + below(jitter)) * (seed % 2 == 0 ? 10'000 : 1) - 500;
      const double decimal = static_cast<double>(integer) / power;
      const bool is_odd = below(100) < oddity;
      const double odd =
          below(2) == 0 ? odd_floats[below(odd_floats.size())] : std::bit_cast<double>(random());
      rows.add_row();
      rows.columns[0].words.back() = is_odd ? odd_integers[below(odd_integers.size())] : integer;
      rows.columns[1].words.back() = word_of(is_odd ? odd : decimal);
      rows.columns[2].words.back() =
          is_odd ? below(1ULL << 32) : word_of(static_cast<float>(decimal));
      rows.columns[3].set_last_text(std::string(below(jitter), static_cast<char>(row)));
    }
    expect_reads_back(rows);
  }
}

TEST(ColumnCodec, SteadyTimesAreFreeAndShortDecimalsTakeAByte) {
  std::mt19937_64 random(1);
  Rows rows({ColumnKind::kInteger, ColumnKind::kFloat64});
  std::int64_t hundredths = 91'150;
  for (std::int64_t row = 0; row < 1000; ++row) {
    hundredths += static_cast<std::int64_t>(random() % 41) - 20;
    rows.add_row();
    rows.set_last_key({639'000'000'000'000'000 + row * 10'000'000});
    rows.columns[1].words.back() = word_of(static_cast<double>(hundredths) / 100);
  }
  EXPECT_LT(expect_reads_back(rows), 1040);
}

}  // namespace
}  // namespace weir::store
