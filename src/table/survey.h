#pragma once

#include <map>
#include <vector>

#include "table/column.h"

namespace weir::table {

// The values that sample messages hold, by path.
struct Survey {
  enum class Spelling {
    kText,    // May be anything.
    kNumber,  // A number in the format's own syntax.
    kWord,    // Is to stay text.
  };
  struct Finding {
    std::string name;
    std::string path;
    std::vector<std::pair<Spelling, std::string>> values;
  };

  // An empty value only notes the path.
  void add(std::string_view name, const std::string& path, std::string_view value,
           Spelling spelling = Spelling::kText) {
    if (!places.contains(path)) {
      if (findings.size() == kMostColumns) return;
      places.emplace(path, findings.size());
      findings.push_back({std::string(name), path});
    }
    if (!value.empty()) findings[places[path]].values.emplace_back(spelling, value);
  }

  std::vector<Finding> findings;  // In order of appearance.
  std::map<std::string, std::size_t> places;
  Cells settings;
  // Where the format itself shows it, as commas between cells do.
  std::optional<char> decimal_mark;
};

}  // namespace weir::table
