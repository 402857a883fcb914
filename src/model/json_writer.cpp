#include "model/json_writer.h"

#include <fmt/compile.h>

#include <bit>
#include <cmath>

namespace weir {
namespace {

constexpr std::size_t kMaxNumberBytes = 32;

bool needs_escape(unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; }

// The same question for eight bytes at once.
bool any_needs_escape(const char* bytes) {
  constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  const auto any_below = [](std::uint64_t of, std::uint64_t bound) {
    return (of - bound * kOnes) & ~of & (0x80 * kOnes);
  };
  return (any_below(word, ' ') | any_below(word ^ ('"' * kOnes), 1) |
          any_below(word ^ ('\\' * kOnes), 1)) != 0;
}

bool is_plain(std::string_view text) {
  if (text.size() < 8) return std::ranges::none_of(text, needs_escape);
  for (std::size_t at = 0; at + 8 < text.size(); at += 8) {
    if (any_needs_escape(&text[at])) return false;
  }
  return !any_needs_escape(&text[text.size() - 8]);
}

void write_escaped(Buffer& out, std::string_view text) {
  for (const char byte : text) {
    if (!needs_escape(byte)) {
      out.append(byte);
    } else if (byte >= ' ') {
      out.append('\\');
      out.append(byte);
    } else {
      out.extend_to(fmt::format_to(out.room(6), FMT_COMPILE("\\u{:04x}"), int{byte}));
    }
  }
}

template <typename Number>
void write_number(Buffer& out, Number value) {
  out.extend_to(fmt::format_to(out.room(kMaxNumberBytes), FMT_COMPILE("{}"), value));
}

// Plant values mostly have a few decimals, and those need no search for the shortest digits: with
// at most 15 digits, the one decimal number that reads back as the value is the shortest.
bool write_short_decimal(Buffer& out, double value) {
  constexpr std::uint64_t kScale = 10'000;
  const double size = std::abs(value);
  if (!(size < 1e11)) return false;
  const auto scaled =
      static_cast<std::int64_t>(size * kScale + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  if (static_cast<double>(scaled) / kScale != size) return false;
  char* end = out.room(kMaxNumberBytes);
  *end = '-';
  end = fmt::format_to(end + (value < 0 ? 1 : 0), FMT_COMPILE("{}"),
                       static_cast<std::uint64_t>(scaled) / kScale);
  const auto fraction = static_cast<unsigned>(static_cast<std::uint64_t>(scaled) % kScale);
  const unsigned digits =
      fraction / 1000 | fraction / 100 % 10 << 8 | fraction / 10 % 10 << 16 | fraction % 10 << 24;
  const unsigned text = digits | 0x3030'3030;
  *end = '.';
  std::memcpy(end + 1, &text, sizeof text);
  out.extend_to(fraction == 0 ? end : end + 5 - std::countl_zero(digits) / 8);
  return true;
}

template <typename Float>
void write_float(Buffer& out, Float value) {
  if (std::isnan(value)) {
    out.append(R"("NaN")");
  } else if (std::isinf(value)) {
    out.append(value > 0 ? R"("Infinity")" : R"("-Infinity")");
  } else if (value == 0 && std::signbit(value)) {
    out.append("-0.0");  // Many readers take -0 for the integer zero.
  } else if (!std::is_same_v<Float, double> || !write_short_decimal(out, value)) {
    write_number(out, value);
  }
}

}  // namespace

void write_json_string(Buffer& out, std::string_view text) {
  out.append('"');
  if (is_plain(text)) {
    out.append(text);
  } else {
    write_escaped(out, text);
  }
  out.append('"');
}

void write_json_number(Buffer& out, std::int64_t value) { write_number(out, value); }
void write_json_number(Buffer& out, std::uint64_t value) { write_number(out, value); }
void write_json_number(Buffer& out, double value) { write_float(out, value); }
void write_json_number(Buffer& out, float value) { write_float(out, value); }

Buffer& JsonWriter::raw_value() {
  if (needs_comma_) out_.append(',');
  needs_comma_ = true;
  return out_;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  write_json_string(raw_value(), name);
  out_.append(':');
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::null() {
  raw_value().append("null");
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  write_json_string(raw_value(), text);
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  raw_value().append(bracket);
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  out_.append(bracket);
  needs_comma_ = true;
  return *this;
}

}  // namespace weir
