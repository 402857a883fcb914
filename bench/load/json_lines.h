#pragma once

#include <simdjson.h>

#include <algorithm>
#include <string_view>

namespace weir::load {

// Calls `visit` with each line's document. Unlike simdjson's parse_many, this takes lines of any
// length and throws on a last line that was cut short.
template <typename Visit>
void for_each_json_line(std::string_view text, const Visit& visit) {
  simdjson::dom::parser parser;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    visit(parser.parse(line.data(), line.size()).value());
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

}  // namespace weir::load
