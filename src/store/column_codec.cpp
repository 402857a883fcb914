#include "store/column_codec.h"

#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/limits.h"
#include "model/scalar.h"

namespace weir::store {
namespace {

// What is stored for each integer after the first. The numbers are part of the file formats.
enum class Residual : std::uint8_t {
  kNothing = 0,     // Every step is the same.
  kFromFirst = 1,   // Unrelated values near each other.
  kStep = 2,        // A wandering signal.
  kStepChange = 3,  // Times with jitter, and ramps.
};

// Differences wrap around, so that every pair of 64-bit values has one.
std::int64_t plus(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
std::int64_t minus(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}
std::int64_t times(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

// Such as 10,000 for times that are whole milliseconds.
std::int64_t common_factor(std::span<const std::int64_t> steps) {
  std::int64_t factor = 0;
  for (const std::int64_t step : steps) {
    if (step == INT64_MIN) return 1;
    if (step != factor && step != 0) factor = std::gcd(factor, step);
    if (factor == 1) break;
  }
  return factor;
}

Residual smallest_residual(std::span<const std::int64_t> steps) {
  constexpr std::size_t kSample = 32;
  const auto bits = [](std::int64_t value) { return std::bit_width(zigzag(value)); };
  std::uint64_t from_first = 0;
  std::uint64_t step_bits = 0;
  std::uint64_t step_change = 0;
  std::int64_t sum = 0;
  std::int64_t previous = 0;
  for (const std::int64_t step : steps.first(std::min(steps.size(), kSample))) {
    sum = plus(sum, step);
    from_first += bits(sum);
    step_bits += bits(step);
    step_change += bits(minus(step, previous));
    previous = step;
  }
  if (step_bits <= std::min(from_first, step_change)) return Residual::kStep;
  return from_first <= step_change ? Residual::kFromFirst : Residual::kStepChange;
}

void put_residuals(std::span<const std::int64_t> residuals, Buffer& body) {
  char* out = body.room(residuals.size() * kMaxVarintBytes);
  std::uint64_t all_bits = 0;
  for (const std::int64_t residual : residuals) all_bits |= zigzag(residual);
  if (all_bits < 0x80) {  // The same bytes, in a loop that the compiler vectorises.
    for (const std::int64_t residual : residuals) *out++ = static_cast<char>(zigzag(residual));
  } else {
    for (const std::int64_t residual : residuals) out = put_varint(out, zigzag(residual));
  }
  body.extend_to(out);
}

void decode_integers(ByteReader& head, ByteReader& body, std::span<std::int64_t> values) {
  if (values.empty()) return;
  const std::int64_t first = values[0] = head.signed_varint();
  if (values.size() == 1) return;
  const Residual residual = head.up_to(Residual::kStepChange);
  const std::int64_t factor = head.signed_varint();

  std::int64_t step = residual == Residual::kNothing ? 1 : 0;
  std::int64_t sum = 0;
  for (std::int64_t& value : values.subspan(1)) {
    if (residual == Residual::kStep) step = body.signed_varint();
    if (residual == Residual::kStepChange) step = plus(step, body.signed_varint());
    sum = residual == Residual::kFromFirst ? body.signed_varint() : plus(sum, step);
    value = plus(first, times(sum, factor));
  }
}

// Most plant values are short decimals, so a float is stored as an integer and a power of ten
// whenever dividing them gives back the very same bits.
constexpr std::array<double, 15> kPowersOfTen{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
// Stands in the place of the exponent for floats that are not short decimals.
constexpr std::size_t kRawBits = kPowersOfTen.size();

template <typename Float>
std::int64_t unscale(std::int64_t scaled, double power) {
  return word_of(static_cast<Float>(static_cast<double>(scaled) / power));
}

template <typename Float>
std::optional<std::int64_t> scale(std::int64_t word, double power) {
  // Beyond this, neighbouring floats no longer have different short decimals.
  constexpr double kLargest = sizeof(Float) == sizeof(double) ? 1e15 : 1e8;
  const double product = float_of<Float>(word) * power;
  if (!(std::abs(product) < kLargest)) return std::nullopt;
  const auto scaled = static_cast<std::int64_t>(product + std::copysign(0.5, product));
  return unscale<Float>(scaled, power) == word ? std::optional(scaled) : std::nullopt;
}

template <typename Float>
std::size_t choose_exponent(std::span<const std::int64_t> words) {
  constexpr std::size_t kSample = 12;
  // Odd, so that it does not fall in step with a pattern that repeats every ten streams.
  const std::size_t stride = (words.size() / kSample) | 1;
  std::size_t chosen = 0;
  int fitting_over_failing = 0;
  for (std::size_t i = 0; i < words.size(); i += stride) {
    std::size_t exponent = chosen;
    while (exponent < kRawBits && !scale<Float>(words[i], kPowersOfTen[exponent])) ++exponent;
    if (exponent < kRawBits) chosen = exponent;
    fitting_over_failing += exponent < kRawBits ? 1 : -1;
  }
  return fitting_over_failing > 0 ? chosen : kRawBits;
}

// Each word XOR the one before, with the bytes of equal rank together: the upper ones are then
// mostly zero.
void encode_raw_bits(std::span<const std::int64_t> words, std::size_t width, Buffer& body) {
  char* out = body.room(words.size() * width);
  for (std::size_t rank = 0; rank < width; ++rank) {
    std::int64_t previous = 0;
    for (const std::int64_t word : words) {
      *out++ = static_cast<char>((word ^ previous) >> (8 * rank));
      previous = word;
    }
  }
  body.extend_to(out);
}

void decode_raw_bits(ByteReader& body, std::size_t width, std::span<std::int64_t> words) {
  const std::string_view bytes = body.bytes(words.size() * width);
  std::uint64_t word = 0;
  for (std::size_t i = 0; body.ok() && i < words.size(); ++i) {
    for (std::size_t rank = 0; rank < width; ++rank) {
      word ^= std::uint64_t{static_cast<std::uint8_t>(bytes[rank * words.size() + i])}
              << (8 * rank);
    }
    words[i] = static_cast<std::int64_t>(word);
  }
}

template <typename Float>
void decode_floats(ByteReader& head, ByteReader& body, std::span<std::int64_t> words) {
  const std::size_t exponent = head.up_to(kRawBits);
  if (exponent == kRawBits) return decode_raw_bits(body, sizeof(Float), words);
  decode_integers(head, body, words);
  for (std::int64_t& word : words) word = unscale<Float>(word, kPowersOfTen[exponent]);
  for (std::size_t exceptions = head.count(); exceptions > 0; --exceptions) {
    const std::size_t row = head.up_to(words.size() - 1);
    words[row] = head.fixed<std::int64_t>();
  }
}

void decode_texts(ByteReader& head, ByteReader& body, Column& column) {
  decode_integers(head, body, column.words);
  std::int64_t total = 0;
  for (std::int64_t& word : column.words) {
    if (word < 0 || word > std::ssize(body.rest())) body.fail();
    word = total += body.ok() ? word : 0;
  }
  column.bytes = body.bytes(total);
}

}  // namespace

void ColumnEncoder::encode_integers(std::span<const std::int64_t> values, Buffer& head,
                                    Buffer& body) {
  put_signed(head, values[0]);
  if (values.size() == 1) return;
  const std::int64_t first_step = minus(values[1], values[0]);
  const auto is_uneven = [&](std::int64_t a, std::int64_t b) { return minus(b, a) != first_step; };
  if (std::ranges::adjacent_find(values, is_uneven) == values.end()) {
    head.append(static_cast<char>(Residual::kNothing));
    put_signed(head, first_step);
    return;
  }

  steps_.resize(values.size() - 1);
  std::transform(values.begin() + 1, values.end(), values.begin(), steps_.begin(),
                 [](auto a, auto b) { return minus(a, b); });
  const std::int64_t factor = common_factor(steps_);
  if (factor > 1) {
    // Dividing is slow, and the commonest step is the factor itself.
    for (std::int64_t& step : steps_) step = step == factor ? 1 : step / factor;
  }
  const Residual residual = smallest_residual(steps_);
  head.append(static_cast<char>(residual));
  put_signed(head, factor);

  if (residual == Residual::kFromFirst) {
    std::partial_sum(steps_.begin(), steps_.end(), steps_.begin(),
                     [](auto a, auto b) { return plus(a, b); });
  } else if (residual == Residual::kStepChange) {
    std::adjacent_difference(steps_.begin(), steps_.end(), steps_.begin(),
                             [](auto a, auto b) { return minus(a, b); });
  }
  put_residuals(steps_, body);
}

template <typename Float>
void ColumnEncoder::encode_floats(std::span<const std::int64_t> words, Buffer& head, Buffer& body) {
  std::size_t exponent = choose_exponent<Float>(words);
  std::vector<std::size_t> exceptions;
  integers_.resize(words.size());
  for (std::size_t row = 0; row < words.size() && exponent != kRawBits; ++row) {
    const auto scaled = scale<Float>(words[row], kPowersOfTen[exponent]);
    if (scaled) {
      integers_[row] = *scaled;
      continue;
    }
    integers_[row] = row > 0 ? integers_[row - 1] : 0;
    exceptions.push_back(row);
    if (exceptions.size() > words.size() / 2) exponent = kRawBits;
  }

  put_varint(head, exponent);
  if (exponent == kRawBits) return encode_raw_bits(words, sizeof(Float), body);
  encode_integers(integers_, head, body);
  put_varint(head, exceptions.size());
  for (const std::size_t row : exceptions) {
    put_varint(head, row);
    put_fixed(head, words[row]);
  }
}

void ColumnEncoder::encode(const Rows& rows, Buffer& head, Buffer& body) {
  put_varint(head, rows.size());
  put_varint(head, rows.columns.size());
  for (const Column& column : rows.columns) {
    head.append(static_cast<char>(column.kind));
    if (rows.empty()) continue;
    switch (column.kind) {
      case ColumnKind::kInteger:
        encode_integers(column.words, head, body);
        break;
      case ColumnKind::kFloat32:
        encode_floats<float>(column.words, head, body);
        break;
      case ColumnKind::kFloat64:
        encode_floats<double>(column.words, head, body);
        break;
      case ColumnKind::kText:
        integers_.resize(rows.size());
        std::adjacent_difference(column.words.begin(), column.words.end(), integers_.begin());
        encode_integers(integers_, head, body);
        body.append(column.bytes);
        break;
    }
  }
}

void decode_rows(ByteReader& head, ByteReader& body, Rows& rows) {
  const std::size_t size = head.up_to(limits::kBatchBytes);
  rows.columns.resize(head.count());
  for (Column& column : rows.columns) {
    column.kind = head.up_to(ColumnKind::kText);
    column.words.resize(size);
    column.bytes.clear();
    if (size == 0) continue;
    switch (column.kind) {
      case ColumnKind::kInteger:
        decode_integers(head, body, column.words);
        break;
      case ColumnKind::kFloat32:
        decode_floats<float>(head, body, column.words);
        break;
      case ColumnKind::kFloat64:
        decode_floats<double>(head, body, column.words);
        break;
      case ColumnKind::kText:
        decode_texts(head, body, column);
        break;
    }
  }
}

void put_key(Buffer& out, KeyView key) {
  put_signed(out, key.word);
  put_text(out, key.text);
}

KeyView read_key(ByteReader& reader) { return {reader.signed_varint(), reader.text()}; }

}  // namespace weir::store
