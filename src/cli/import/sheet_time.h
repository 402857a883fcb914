#pragma once

#include <string>

#include "base/status.h"
#include "base/time.h"

namespace weir::cli {

// Reads times as spreadsheets spell them: ISO 8601, or a date with slashes, dots or dashes and a
// time that may end in AM or PM.
class SheetTimes {
 public:
  // `date_order` is "dmy", "mdy" or empty. `zone` is for times without an offset: a name such as
  // Europe/Brussels, or empty for UTC. It becomes the process's own.
  static Result<SheetTimes> make(const std::string& date_order, const std::string& zone);

  // Show it every time of the file first: a day past 12 anywhere settles the order for all.
  void learn(std::string_view text);
  Result<OffsetTime> read(std::string_view text) const;

 private:
  bool may_be_day_first_ = true;
  bool may_be_month_first_ = true;
  bool is_order_given_ = false;
  std::string zone_;
};

}  // namespace weir::cli
