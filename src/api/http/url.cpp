#include "api/http/url.h"

#include "base/numbers.h"
#include "base/text.h"

namespace weir::api {
namespace {

// Its errors leave out the text, which may be a secret.
Result<std::string> percent_decode(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? plus : text[at];
      continue;
    }
    const auto byte = parse_integer<std::uint8_t>(text.substr(at + 1, 2), 16);
    if (!byte || at + 2 >= text.size()) {
      return invalid("a % in the address is not followed by two hex digits; write it as %25");
    }
    decoded += static_cast<char>(*byte);
    at += 2;
  }
  if (!is_utf8(decoded)) return invalid("the address is not UTF-8 once it is decoded");
  return decoded;
}

}  // namespace

Result<std::vector<std::string>> parse_path(std::string_view path) {
  if (path.starts_with('/')) path.remove_prefix(1);
  if (path.ends_with('/')) path.remove_suffix(1);
  std::vector<std::string> segments;
  for (const std::string_view segment : split(path, '/')) {
    segments.push_back(WEIR_TRY(percent_decode(segment, '+')));
  }
  return segments;
}

Result<Query> Query::parse(std::string_view text) {
  Query query;
  for (const std::string_view pair : split(text, '&')) {
    const std::string_view name = pair.substr(0, pair.find('='));
    std::string value =
        WEIR_TRY(percent_decode(pair.substr(std::min(name.size() + 1, pair.size())), ' '));
    query.pairs_.emplace_back(WEIR_TRY(percent_decode(name, ' ')), std::move(value));
  }
  return query;
}

std::vector<std::string_view> Query::all(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const auto& [key, value] : pairs_) {
    if (same_word(key, name)) values.emplace_back(value);
  }
  return values;
}

std::optional<std::string_view> Query::get(std::string_view name) const {
  for (const std::string_view value : all(name)) {
    if (!value.empty()) return value;
  }
  return std::nullopt;
}

Result<bool> Query::boolean(std::string_view name, bool otherwise) const {
  const auto value = get(name);
  if (!value) return otherwise;
  if (same_word(*value, "true") || same_word(*value, "false")) return same_word(*value, "true");
  return invalid("{}: {} is neither true nor false", name, quote(*value));
}

Result<std::size_t> Query::number(std::string_view name, std::size_t otherwise,
                                  std::size_t most) const {
  const auto value = get(name);
  if (!value) return otherwise;
  const auto parsed = parse_integer<std::size_t>(*value);
  if (parsed && *parsed <= most) return *parsed;
  return invalid("{}: {} is not a whole number from 0 to {}", name, quote(*value), most);
}

}  // namespace weir::api
