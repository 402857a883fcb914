#include "table/time_format.h"

#include <date/tz.h>

#include <array>

#include "base/numbers.h"
#include "base/text.h"

namespace weir::table {
namespace {

namespace chrono = std::chrono;

constexpr std::array<std::string_view, 12> kMonthNames{
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};

constexpr bool is_letter(char c) { return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z'; }

std::optional<Moment> if_in_range(Moment moment) {
  if (moment.time < kMinTime || moment.time + moment.repeats_after > kMaxTime) return std::nullopt;
  return moment;
}

}  // namespace

// Takes the parts of one text from left to right. One that does not fit spoils it for good.
class TimeFormat::Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  void take(const Part& part) {
    const std::size_t fewest = std::min<std::size_t>(part.width, 2);
    switch (part.letter) {
      case 'y':
        year_ = part.width == 2 ? (number(2, 2) + 30) % 100 + 1970 : number(4, 4);
        return;
      case 'M':
        month_ = part.width > 2 ? month_by_name() : number(fewest, 2);
        return;
      case 'd':
        day_ = number(fewest, 2);
        return;
      case 'E':
        ok_ &= !word().empty();
        return;
      case 'H':
        hour_ = number(fewest, 2);
        return;
      case 'h':
        hour_ = number(fewest, 2);
        ok_ &= hour_ <= 12;
        hour_ %= 12;
        return;
      case 'm':
        minute_ = number(fewest, 2);
        return;
      case 's':
        second_ = number(fewest, 2);
        // Many programs write a fraction only when there is one.
        if (text_.size() > 1 && text_[0] == '.' && is_digit(text_[1])) take_fraction('.');
        return;
      case 'f':
        return take_fraction(part.literal);
      case 't':
        return take_half_of_day();
      case 'K':
        return take_offset();
      default:
        return take_literal(part.literal);
    }
  }

  // As if it were UTC. An offset at the end counts even if the pattern has none.
  std::optional<Time> finish() {
    if (!offset) take_offset();
    const chrono::year_month_day date{chrono::year(year_), chrono::month(month_),
                                      chrono::day(day_)};
    // FIX allows a leap second, which becomes the next minute's first.
    if (!ok_ || !text_.empty() || !date.ok() || hour_ > 23 || minute_ > 59 || second_ > 60)
      return std::nullopt;
    return kUnixEpoch + chrono::sys_days(date).time_since_epoch() +
           chrono::hours(hour_ + (is_afternoon_ && hour_ < 12 ? 12 : 0)) +
           chrono::minutes(minute_) + chrono::seconds(second_) + fraction_;
  }

  std::optional<chrono::minutes> offset;

 private:
  bool skip(char wanted) {
    if (text_.empty() || ascii_lower(text_[0]) != ascii_lower(wanted)) return false;
    text_.remove_prefix(1);
    return true;
  }

  int number(std::size_t fewest, std::size_t most) {
    int value = 0;
    std::size_t digits = 0;
    for (; digits < std::min(most, text_.size()) && is_digit(text_[digits]); ++digits)
      value = value * 10 + (text_[digits] - '0');
    text_.remove_prefix(digits);
    ok_ &= digits >= fewest;
    return value;
  }

  std::string_view word() {
    const std::string_view found(text_.begin(), std::ranges::find_if_not(text_, is_letter));
    text_.remove_prefix(found.size());
    return found;
  }

  int month_by_name() {
    const std::string_view name = word();
    const auto* found = std::ranges::find_if(kMonthNames, [&](std::string_view month) {
      return name.size() >= 3 && same_word(month.substr(0, name.size()), name);
    });
    return static_cast<int>(found - kMonthNames.begin()) + 1;
  }

  // Any number of digits, or after a mark none at all.
  void take_fraction(char mark) {
    if (mark != 0 && !skip(mark)) return;
    for (int scale = 1'000'000; !text_.empty() && is_digit(text_[0]); scale /= 10)
      fraction_ += Ticks(scale * number(1, 1));
  }

  void take_half_of_day() {
    const std::string_view half = word();
    is_afternoon_ = same_word(half, "pm");
    ok_ &= is_afternoon_ || same_word(half, "am");
  }

  void take_offset() {
    text_ = trim(text_);
    if (const std::string_view name = word(); !name.empty()) {
      ok_ &= same_word(name, "Z") || same_word(name, "UTC") || same_word(name, "GMT");
      offset.emplace();
    }
    const bool is_behind = skip('-');
    if (!is_behind && !skip('+')) return;
    const int hours = number(1, 2);
    const int minutes = number(skip(':') ? 2 : 0, 2);
    ok_ &= hours <= 23 && minutes <= 59;
    offset = chrono::minutes((is_behind ? -1 : 1) * (hours * 60 + minutes));
  }

  void take_literal(char literal) {
    const bool joins_date_and_time = literal == ' ' || literal == 'T';
    ok_ &= skip(literal) || (joins_date_and_time && (skip(' ') || skip('T')));
    if (literal == 'Z') offset.emplace();
  }

  std::string_view text_;
  bool ok_ = true;
  int year_ = 0, month_ = 0, day_ = 0, hour_ = 0, minute_ = 0, second_ = 0;
  bool is_afternoon_ = false;
  Ticks fraction_{};
};

Status TimeFormat::add_letters(char letter, std::size_t width) {
  Part part{letter, width};
  if (letter == 'u') part.letter = 'y';
  if (letter == 'a') part.letter = 't';
  if (letter == 'F' || letter == 'S') part.letter = 'f';
  if (letter == 'd' && width > 2) part.letter = 'E';
  if (std::string_view("XxZz").find(letter) != std::string_view::npos) part.letter = 'K';
  if (letter == 'T') part = {.literal = 'T'};
  if (part.letter != 0 && std::string_view("yMdEHhmsftK").find(part.letter) == std::string::npos)
    return invalid("{} stands for nothing; write it in single quotes", quote({&letter, 1}));
  if (part.letter == 'f' && !parts_.empty() && parts_.back().letter == 0) {
    part.literal = parts_.back().literal;
    parts_.pop_back();
  }
  parts_.push_back(part);
  return {};
}

Result<TimeFormat> TimeFormat::make(std::string_view pattern, const date::time_zone* zone) {
  TimeFormat format;
  format.pattern_ = pattern = trim(pattern);
  format.zone_ = zone;
  Ticks thousand = chrono::seconds(1000);
  for (const std::string_view name : {"POSIX", "POSIXMILLIS", "POSIXMICROS", "POSIXNANOS"}) {
    if (same_word(pattern, name)) format.posix_thousand_ = thousand;
    thousand /= 1000;
  }
  if (pattern.empty() || format.posix_thousand_ != Ticks::zero()) return format;

  for (bool is_quoted = false; !pattern.empty();) {
    const char first = pattern[0];
    std::size_t width = 1;
    if (first == '\'') {
      is_quoted = !is_quoted;
    } else if (first == '\\' && pattern.size() > 1) {
      format.parts_.push_back({.literal = pattern[width++]});
    } else if (is_quoted || !is_letter(first)) {
      format.parts_.push_back({.literal = first});
    } else {
      width = std::min(pattern.find_first_not_of(first), pattern.size());
      WEIR_TRY(format.add_letters(first, width));
    }
    pattern.remove_prefix(width);
  }
  const auto count = [&](char letter) {
    return std::ranges::count(format.parts_, letter, &Part::letter);
  };
  if (count('y') != 1 || count('M') != 1 || count('d') != 1 || count('m') > 1) {
    return invalid(
        "{} needs one year, month and day, as in yyyy-MM-dd HH:mm:ss, where MM is the month and "
        "mm the minute",
        quote(format.pattern_));
  }
  if (count('h') > count('t')) return invalid("hh needs tt for AM and PM; HH counts to 23");
  return format;
}

std::optional<Moment> TimeFormat::read_posix(std::string_view text) const {
  const std::size_t point =
      std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; }) - text.begin();
  const auto whole = parse_integer<std::int64_t>(text.substr(0, point));
  const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
  if (!whole || !std::ranges::all_of(decimals, is_digit)) return std::nullopt;
  // In thousandths of a tick, which is exact for every unit.
  __int128 count = static_cast<__int128>(*whole) * posix_thousand_.count();
  std::int64_t scale = text.starts_with('-') ? -posix_thousand_.count() : posix_thousand_.count();
  for (const char digit : decimals) count += static_cast<__int128>(scale /= 10) * (digit - '0');
  count /= 1000;
  if (count > ticks_of(kMaxTime) || count < -ticks_of(kMaxTime)) return std::nullopt;
  return if_in_range({kUnixEpoch + Ticks(static_cast<std::int64_t>(count))});
}

std::optional<Moment> TimeFormat::in_zone(Time wall) const {
  if (zone_ == nullptr) return if_in_range({wall});
  const date::local_info info =
      zone_->get_info(date::local_seconds(chrono::floor<chrono::seconds>(wall - kUnixEpoch)));
  Moment moment{wall - info.first.offset};
  if (info.result == date::local_info::ambiguous)
    moment.repeats_after = info.first.offset - info.second.offset;
  if (info.result == date::local_info::nonexistent) {
    // The tick keeps it apart from the real time that has the same instant.
    moment.time += Ticks(1);
    moment.was_skipped = true;
  }
  return if_in_range(moment);
}

std::optional<Moment> TimeFormat::read(std::string_view text) const {
  if (posix_thousand_ != Ticks::zero()) return read_posix(text);
  if (parts_.empty()) {
    constexpr std::size_t kDateLength = 10;
    const auto time = parse_time(text);
    if (!time) return std::nullopt;
    if (zone_ == nullptr || text.find_first_of("Zz+-", kDateLength) != text.npos)
      return Moment{time->utc};
    return in_zone(time->utc);
  }
  Scanner scanner(text);
  for (const Part& part : parts_) scanner.take(part);
  const std::optional<Time> wall = scanner.finish();
  if (!wall) return std::nullopt;
  return scanner.offset ? if_in_range({*wall - *scanner.offset}) : in_zone(*wall);
}

}  // namespace weir::table
