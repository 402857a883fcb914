#pragma once

#include <optional>
#include <string>
#include <string_view>

// Tables keep numbers as the text of a Decimal, so that no digit passes through a float. One that
// a Decimal cannot hold is kept as a JSON number with an exponent.
namespace weir::table {

// The stored form of a number that is written with `decimal_mark`, and perhaps with unmistakable
// thousands separators. It points into `text` or `scratch`.
std::optional<std::string_view> stored_number(std::string_view text, char decimal_mark,
                                              std::string& scratch);

// Whether it reads as one number with a decimal point and as another with a decimal comma.
bool is_ambiguous_number(std::string_view text);

}  // namespace weir::table
