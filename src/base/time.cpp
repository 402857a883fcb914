#include "base/time.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/numbers.h"
#include "base/text.h"

namespace weir {
namespace {

using namespace std::chrono;

constexpr sys_days kYearOne = year(1) / January / 1;
constexpr int kFractionDigits = 7;

// Reads fields from left to right; one that does not fit makes `finished` false for good.
class FieldScanner {
 public:
  explicit FieldScanner(std::string_view text) : text_(text) {}

  bool finished() const { return ok_ && text_.empty(); }
  bool more() const { return !text_.empty(); }

  bool take(char wanted) {
    if (text_.empty() || ascii_lower(text_.front()) != wanted) return false;
    text_.remove_prefix(1);
    return true;
  }
  void expect(char wanted) { ok_ &= take(wanted); }

  int number(std::size_t fewest_digits, std::size_t most_digits, int greatest) {
    int value = 0;
    std::size_t digits = 0;
    for (; digits < std::min(most_digits, text_.size()) && is_digit(text_[digits]); ++digits) {
      value = value * 10 + (text_[digits] - '0');
    }
    text_.remove_prefix(digits);
    ok_ &= digits >= fewest_digits && value <= greatest;
    return value;
  }

  // hh:mm[:ss[.f]]
  Ticks time_of_day() {
    Ticks time = hours(number(2, 2, 23));
    expect(':');
    time += minutes(number(2, 2, 59));
    if (!take(':')) return time;
    time += seconds(number(2, 2, 59));
    if (!take('.')) return time;
    ok_ &= more() && is_digit(text_.front());
    for (int scale = 1'000'000; more() && is_digit(text_.front()); scale /= 10) {
      time += Ticks(scale * number(1, 1, 9));
    }
    return time;
  }

  minutes zone() {
    if (!more() || take('z')) return {};
    const bool behind = take('-');
    if (!behind) expect('+');
    minutes offset = hours(number(2, 2, 23));
    if (take(':') || more()) offset += minutes(number(2, 2, 59));
    return behind ? -offset : offset;
  }

 private:
  std::string_view text_;
  bool ok_ = true;
};

char* put_digits(char* out, std::uint32_t value, int digits) {
  for (int i = digits - 1; i >= 0; --i, value /= 10) out[i] = static_cast<char>('0' + value % 10);
  return out + digits;
}

char* put_pair(char* out, std::int64_t value) {
  out[0] = static_cast<char>('0' + static_cast<std::uint32_t>(value) / 10);
  out[1] = static_cast<char>('0' + static_cast<std::uint32_t>(value) % 10);
  return out + 2;
}

// hh:mm:ss, and all seven digits of the fraction if there is one.
char* put_time_of_day(char* out, const hh_mm_ss<Ticks>& time) {
  out = put_pair(out, time.hours().count());
  *out++ = ':';
  out = put_pair(out, time.minutes().count());
  *out++ = ':';
  out = put_pair(out, time.seconds().count());
  if (time.subseconds() == Ticks::zero()) return out;
  *out++ = '.';
  return put_digits(out, static_cast<std::uint32_t>(time.subseconds().count()), kFractionDigits);
}

void write_without_zone(Buffer& out, Time time) {
  const days day = floor<days>(time.time_since_epoch());
  const year_month_day date(kYearOne + day);
  const hh_mm_ss<Ticks> clock(time.time_since_epoch() - day);
  const int year = static_cast<int>(date.year());

  char* end = put_pair(put_pair(out.room(32), year / 100), year % 100);
  *end++ = '-';
  end = put_pair(end, static_cast<unsigned>(date.month()));
  *end++ = '-';
  end = put_pair(end, static_cast<unsigned>(date.day()));
  *end++ = 'T';
  end = put_time_of_day(end, clock);
  if (clock.subseconds() != Ticks::zero()) {
    while (end[-1] == '0') --end;
  }
  out.extend_to(end);
}

struct Unit {
  std::string_view name;
  Ticks length;
};
constexpr std::array<Unit, 5> kUnits{{{"d", days(1)},
                                      {"h", hours(1)},
                                      {"m", minutes(1)},
                                      {"s", seconds(1)},
                                      {"ms", milliseconds(1)}}};

}  // namespace

std::optional<OffsetTime> parse_time(std::string_view text) {
  FieldScanner scanner(text);
  const year parsed_year(scanner.number(4, 4, 9999));
  scanner.expect('-');
  const month parsed_month(scanner.number(2, 2, 12));
  scanner.expect('-');
  const year_month_day date(parsed_year, parsed_month, day(scanner.number(2, 2, 31)));
  if (!date.ok()) return std::nullopt;

  Time local(sys_days(date) - kYearOne);
  if (scanner.take('t') || scanner.take(' ')) local += scanner.time_of_day();
  const minutes offset = scanner.zone();
  const Time utc = local - offset;
  if (!scanner.finished() || std::min(local, utc) < kMinTime || utc > kMaxTime) return std::nullopt;
  return OffsetTime{utc, offset};
}

void write_time(Buffer& out, Time time) {
  write_without_zone(out, time);
  out.append('Z');
}

void write_time(Buffer& out, OffsetTime time) {
  write_without_zone(out, time.utc + time.offset);
  const auto distance = abs(time.offset).count();
  out.append(fmt::format("{}{:02}:{:02}", time.offset < minutes::zero() ? '-' : '+', distance / 60,
                         distance % 60));
}

std::string format_time(Time time) {
  Buffer out;
  write_time(out, time);
  return out.str();
}

std::optional<Ticks> parse_time_span(std::string_view text) {
  constexpr int kMostDays = 10'675'199;  // What 63 bits of ticks hold.
  FieldScanner scanner(text);
  const bool negative = scanner.take('-');
  std::uint64_t magnitude = 0;
  if (text.find('.') < text.find(':')) {
    magnitude =
        static_cast<std::uint64_t>(scanner.number(1, 8, kMostDays)) * Ticks(days(1)).count();
    scanner.expect('.');
  }
  magnitude += scanner.time_of_day().count();
  if (!scanner.finished() || magnitude > std::uint64_t{INT64_MAX} + negative) return std::nullopt;
  return Ticks(static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude));
}

void write_time_span(Buffer& out, Ticks span) {
  if (span < Ticks::zero()) out.append('-');
  const days whole_days = duration_cast<days>(span);
  if (whole_days != days::zero()) out.append(fmt::format("{}.", abs(whole_days).count()));
  out.extend_to(put_time_of_day(out.room(16), hh_mm_ss<Ticks>(abs(span - whole_days))));
}

std::optional<Ticks> parse_duration(std::string_view text) {
  constexpr std::string_view kNumeric = "0123456789.";
  constexpr Ticks kLongest = years(1000);
  double total = 0;
  do {
    const std::size_t unit_start = std::min(text.find_first_not_of(kNumeric), text.size());
    const std::size_t unit_end = std::min(text.find_first_of(kNumeric, unit_start), text.size());
    const auto count = parse_float<double>(text.substr(0, unit_start));
    const std::string_view name = trim(text.substr(unit_start, unit_end - unit_start));
    const auto* unit = std::ranges::find_if(
        kUnits, [&](const Unit& known) { return same_word(known.name, name); });
    if (!count || unit == kUnits.end()) return std::nullopt;
    total += *count * static_cast<double>(unit->length.count());
    text.remove_prefix(unit_end);
  } while (!text.empty());
  if (total > static_cast<double>(kLongest.count())) return std::nullopt;
  return Ticks(std::llround(total));
}

std::string format_duration(Ticks duration) {
  const auto* unit = std::find_if(kUnits.begin(), kUnits.end() - 1, [&](const Unit& candidate) {
    return duration % candidate.length == Ticks::zero();
  });
  return fmt::format("{}{}", duration / unit->length, unit->name);
}

}  // namespace weir
