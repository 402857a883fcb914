#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"

namespace weir {

using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

// Times are UTC, counted from 0001-01-01, so that zero is the default of a DateTime.
struct SinceYearOne {};
using Time = std::chrono::time_point<SinceYearOne, Ticks>;

inline constexpr Time kMinTime{};
inline constexpr Time kMaxTime{Ticks(3'155'378'975'999'999'999)};
inline constexpr Time kUnixEpoch{Ticks(621'355'968'000'000'000)};

constexpr std::int64_t ticks_of(Time time) { return time.time_since_epoch().count(); }
constexpr Time time_at(std::int64_t ticks) { return Time(Ticks(ticks)); }

struct OffsetTime {
  Time utc;
  std::chrono::minutes offset{};
};

// ISO 8601. A space may stand for the T, no zone means UTC, the time or its seconds may be left
// out, and digits past the seventh are cut.
std::optional<OffsetTime> parse_time(std::string_view text);

// ISO 8601 in UTC, with the fraction's trailing zeros trimmed.
void write_time(Buffer& out, Time time);
void write_time(Buffer& out, OffsetTime time);
std::string format_time(Time time);

// [-][d.]hh:mm:ss[.fffffff]
std::optional<Ticks> parse_time_span(std::string_view text);
void write_time_span(Buffer& out, Ticks span);

// The configuration's form, such as "250ms", "1.5s" or "1h30m".
std::optional<Ticks> parse_duration(std::string_view text);
std::string format_duration(Ticks duration);

}  // namespace weir
