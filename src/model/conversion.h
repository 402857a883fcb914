#pragma once

#include <span>
#include <vector>

#include "model/layout.h"
#include "model/units.h"
#include "model/view_map.h"

namespace weir {

// Turns events of one layout into those of another, column by column. Keys keep their encoded
// form, so the order of events holds, and a key of either layout finds the same event. The
// layouts must outlive it.
class Conversion {
 public:
  // Fails unless every listed property can be converted and the key becomes the key.
  static Result<Conversion> of_view(const ViewMap& map, const Layout& from, const Layout& to);

  struct UnitChange {
    std::string property_id;
    std::string from;
    std::string to;
  };
  static Result<Conversion> of_units(const Layout& layout, std::span<const UnitChange> changes);

  // Appends to `to`. Fails at a number that its new type cannot hold, and then leaves `to` fit
  // only to be dropped.
  Status apply(const Rows& from, std::size_t begin, std::size_t end, Rows& to) const;

 private:
  // Where a column comes from, if not from another one.
  enum Origin { kDefaults = -1, kOnes = -2, kNumbers = -3 };

  struct NumberChange {
    const Field* from = nullptr;
    const Field* to = nullptr;
    const Unit* from_unit = nullptr;
    const Unit* to_unit = nullptr;
  };

  explicit Conversion(const Layout& to) : to_(&to), origins_(to.shape().size(), kDefaults) {}
  Status plan(const ViewMap& map, const std::vector<Field>& from, const std::vector<Field>& to);
  void plan_value(const Field& from, const Field& to);
  Status plan_units(const UnitChange& change);
  Status convert(const NumberChange& change, const Rows& from, std::size_t begin, std::size_t end,
                 Column& to) const;

  const Layout* to_;
  std::vector<int> origins_;
  std::vector<NumberChange> numbers_;
};

}  // namespace weir
