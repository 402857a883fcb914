#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "base/time.h"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming)
}

namespace weir::table {

// A time as it was read.
struct Moment {
  Time time;
  // For a local time that comes twice as the clocks go back: how much later the second one is.
  std::chrono::seconds repeats_after{};
  bool was_skipped = false;
};

// Reads times by a pattern in the dialect of .NET or of Java; docs/table-formats.md has the
// letters. The default reads ISO 8601 in UTC.
class TimeFormat {
 public:
  // An empty pattern is ISO 8601. `zone` is for times that have no offset of their own.
  static Result<TimeFormat> make(std::string_view pattern, const date::time_zone* zone = nullptr);

  std::optional<Moment> read(std::string_view text) const;
  std::string_view pattern() const { return pattern_; }

 private:
  class Scanner;
  struct Part {
    char letter = 0;  // Zero for a literal.
    std::size_t width = 0;
    char literal = 0;
  };

  Status add_letters(char letter, std::size_t width);
  std::optional<Moment> read_posix(std::string_view text) const;
  std::optional<Moment> in_zone(Time wall) const;

  std::string pattern_;
  std::vector<Part> parts_;
  Ticks posix_thousand_{};  // Set for a count since 1970: what a thousand of its units last.
  const date::time_zone* zone_ = nullptr;
};

}  // namespace weir::table
