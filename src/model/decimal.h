#pragma once

#include <optional>
#include <string>
#include <string_view>

// Decimals are kept as text, so that no digit passes through a float.
namespace weir {

// Without exponent or needless zeros, and empty for zero. Fails past 29 digits before the point
// or 28 after it.
std::optional<std::string> canonical_decimal(std::string_view text);

// Text that sorts as the numbers do, and back.
std::string sortable_decimal(std::string_view canonical);
std::string decimal_from_sortable(std::string_view sortable);

}  // namespace weir
