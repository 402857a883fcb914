#pragma once

#include "table/format/format.h"

namespace weir::table {

// A member's name, or else an index.
struct JsonStep {
  static constexpr std::size_t kMember = SIZE_MAX;

  std::string name;
  std::size_t index = kMember;

  bool is_index() const { return index != kMember; }
  bool operator==(const JsonStep&) const = default;
};
// Outermost first.
using JsonSteps = std::vector<JsonStep>;

// For a path that names one place, such as `$.a.b[0]`, `.a`, `a` or `['odd name']`.
std::optional<JsonSteps> simple_json_path(std::string_view path);
// The shortest spelling.
std::string spell_json_path(const JsonSteps& steps);
// In standard JsonPath, whichever way it was spelled.
std::string standard_json_path(std::string_view path);

// Takes any JsonPath, at several times the cost of the parser for simple ones.
Result<std::unique_ptr<Parser>> make_json_query_parser(const std::string& record_path);

}  // namespace weir::table
