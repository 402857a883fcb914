#include "cli/import/sheet_time.h"

#include <ctime>
#include <filesystem>

#include "base/numbers.h"
#include "base/text.h"

namespace weir::cli {
namespace {

struct SpelledDate {
  std::array<int, 3> numbers{};  // As written.
  bool is_year_first = false;
  bool has_dots = false;
  std::string_view clock;  // What follows the date.
};

std::optional<SpelledDate> split_date(std::string_view text) {
  const std::size_t end = std::min(text.find_first_of(" T"), text.size());
  const std::size_t mark = text.find_first_of("/.-");
  if (mark >= end) return std::nullopt;
  const auto parts = split(text.substr(0, end), text[mark]);
  if (parts.size() != 3 || (parts[0].size() != 4 && parts[2].size() != 4)) return std::nullopt;
  SpelledDate date{{},
                   parts[0].size() == 4,
                   text[mark] == '.',
                   trim(text.substr(std::min(end + 1, text.size())))};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto number = parse_integer<std::uint16_t>(parts[i]);
    if (!number) return std::nullopt;
    date.numbers[i] = *number;
  }
  return date;
}

// With a two-digit hour out of 24, and a decimal point.
std::string iso_clock(std::string_view clock) {
  if (clock.empty()) return "00:00";
  const std::string_view suffix =
      clock.substr(clock.size() - std::min<std::size_t>(clock.size(), 2));
  const bool is_afternoon = same_word(suffix, "pm");
  const bool is_twelve_hour = is_afternoon || same_word(suffix, "am");
  if (is_twelve_hour) clock = trim(clock.substr(0, clock.size() - 2));
  const std::size_t colon = std::min(clock.find(':'), clock.size());
  int hour = parse_integer<std::uint8_t>(clock.substr(0, colon)).value_or(99);
  if (is_twelve_hour) hour = hour > 12 ? 99 : hour % 12 + (is_afternoon ? 12 : 0);
  std::string text = fmt::format("{:02}{}", hour, clock.substr(colon));
  if (text.ends_with(" UTC")) text.replace(text.size() - 4, 4, "Z");
  std::erase(text, ' ');
  std::ranges::replace(text, ',', '.');
  return text;
}

// `wall` is a local time, read as if it were UTC.
Result<OffsetTime> in_local_zone(Time wall, std::string_view text, std::string_view zone) {
  using std::chrono::seconds;
  const std::time_t wall_seconds = std::chrono::floor<seconds>(wall - kUnixEpoch).count();
  const auto offset_at = [](std::time_t moment) {
    std::tm fields{};
    return ::localtime_r(&moment, &fields)->tm_gmtoff;
  };
  constexpr std::time_t kDay = 86'400;
  const long before = offset_at(wall_seconds - kDay);
  const long after = offset_at(wall_seconds + kDay);
  const bool fits_before = offset_at(wall_seconds - before) == before;
  if (before != after && fits_before == (offset_at(wall_seconds - after) == after)) {
    return invalid("{} {} in {}, as the clocks change; write it with its offset", quote(text),
                   fits_before ? "comes twice" : "does not exist", zone);
  }
  const seconds offset(fits_before ? before : after);
  return OffsetTime{wall - offset, std::chrono::floor<std::chrono::minutes>(offset)};
}

}  // namespace

Result<SheetTimes> SheetTimes::make(const std::string& date_order, const std::string& zone) {
  SheetTimes times;
  times.is_order_given_ = !date_order.empty();
  times.may_be_day_first_ = date_order.empty() || same_word(date_order, "dmy");
  times.may_be_month_first_ = date_order.empty() || same_word(date_order, "mdy");
  if (!times.may_be_day_first_ && !times.may_be_month_first_)
    return invalid("--date-order is dmy or mdy");
  if (zone.empty()) return times;
  // The C library takes a name that it does not know for UTC.
  if (!std::filesystem::is_regular_file("/usr/share/zoneinfo/" + zone)) {
    return invalid(
        "--time-zone: {} is not a zone such as Europe/Brussels, or the package tzdata is missing",
        quote(zone));
  }
  ::setenv("TZ", zone.c_str(), 1);
  ::tzset();
  times.zone_ = zone;
  return times;
}

void SheetTimes::learn(std::string_view text) {
  if (is_order_given_ || (text.size() > 4 && text[4] == '-')) return;
  const auto date = split_date(trim(text));
  if (!date || date->is_year_first) return;
  if (date->numbers[0] > 12 || date->has_dots) may_be_month_first_ = false;
  if (date->numbers[1] > 12) may_be_day_first_ = false;
}

Result<OffsetTime> SheetTimes::read(std::string_view text) const {
  text = trim(text);
  std::optional<OffsetTime> time = parse_time(text);
  std::string respelled;
  if (const auto date = time ? std::nullopt : split_date(text)) {
    auto [year, month, day] = date->numbers;
    if (!date->is_year_first) {
      std::swap(year, day);
      if (may_be_day_first_ == may_be_month_first_ && day != month) {
        return invalid(
            "{} may have the day or the month first; say which with --date-order dmy or mdy",
            quote(text));
      }
      if (may_be_month_first_) std::swap(day, month);
    }
    respelled = fmt::format("{:04}-{:02}-{:02}T{}", year, month, day, iso_clock(date->clock));
    time = parse_time(respelled);
  }
  if (!time)
    return invalid("{} is not a time; write it as 2026-03-01 08:00:00, with a four-digit year",
                   quote(text));
  constexpr std::size_t kDateLength = 10;
  const bool has_offset =
      (respelled.empty() ? text : respelled).find_first_of("Zz+-", kDateLength) != text.npos;
  return zone_.empty() || has_offset ? *time : in_local_zone(time->utc, text, zone_);
}

}  // namespace weir::cli
