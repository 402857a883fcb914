#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "table/column.h"

// What is known of FIX without a dictionary.
namespace weir::table {

using FixTag = std::uint32_t;

struct KnownFixTag {
  FixTag tag;
  std::string_view name;
  ColumnType type = ColumnType::kText;
};

// Null for all but the usual ones.
const KnownFixTag* find_fix_tag(FixTag tag);
// A number, or a usual name in any letter case.
std::optional<FixTag> parse_fix_tag(std::string_view text);

// The field that may hold any byte and whose length this one gives, or zero.
FixTag fix_data_tag_after(FixTag length_tag);

}  // namespace weir::table
