#include "table/format/json_path.h"

#include "base/numbers.h"
#include "base/text.h"

namespace weir::table {
namespace {

constexpr std::string_view kJsonPathSigns = ".[]*?()$^'\"\\";

// From just after the opening bracket to just after the closing one.
std::optional<JsonStep> take_bracketed(std::string_view& path) {
  if (!path.starts_with('\'') && !path.starts_with('"')) {
    const std::size_t end = path.find(']');
    const auto index = parse_integer<std::uint32_t>(path.substr(0, end));
    if (end == path.npos || !index) return std::nullopt;
    path.remove_prefix(end + 1);
    return JsonStep{.index = *index};
  }
  std::string name;
  std::size_t at = 1;
  for (; at < path.size() && path[at] != path[0]; ++at) {
    // An escape that stands for another character is left to the library.
    const bool is_escape = path[at] == '\\';
    if (is_escape) ++at;
    if (is_escape && (at == path.size() || path[at] >= 'a')) return std::nullopt;
    name += path[at];
  }
  if (at + 1 >= path.size() || path[at + 1] != ']') return std::nullopt;
  path.remove_prefix(at + 2);
  return JsonStep{name};
}

std::string bracketed(const JsonStep& step) {
  if (step.is_index()) return fmt::format("[{}]", step.index);
  std::string text = "['";
  for (const char c : step.name) {
    if (c == '\'' || c == '\\') text += '\\';
    text += c;
  }
  return text + "']";
}

std::string from_root(std::string_view path) {
  if (path.starts_with('$')) return std::string(path);
  const bool needs_dot = !path.empty() && path[0] != '.' && path[0] != '[';
  return (needs_dot ? "$." : "$") + std::string(path);
}

}  // namespace

std::optional<JsonSteps> simple_json_path(std::string_view spelled) {
  const std::string whole = from_root(spelled);
  std::string_view path = std::string_view(whole).substr(1);
  JsonSteps steps;
  while (!path.empty()) {
    const char opening = path[0];
    path.remove_prefix(1);
    if (opening == '[') {
      auto step = take_bracketed(path);
      if (!step) return std::nullopt;
      steps.push_back(*std::move(step));
      continue;
    }
    const std::string_view name = path.substr(0, path.find_first_of(kJsonPathSigns));
    if (opening != '.' || name.empty()) return std::nullopt;
    steps.push_back({std::string(name)});
    path.remove_prefix(name.size());
  }
  return steps;
}

std::string spell_json_path(const JsonSteps& steps) {
  std::string path;
  for (const JsonStep& step : steps) {
    const std::string& name = step.name;
    const bool is_plain =
        !name.empty() && trim(name) == name && name.find_first_of(kJsonPathSigns) == name.npos;
    path += is_plain ? (path.empty() ? "" : ".") + name : bracketed(step);
  }
  return path.empty() ? "$" : path;
}

std::string standard_json_path(std::string_view path) {
  const auto steps = simple_json_path(path);
  if (!steps) return from_root(path);
  std::string standard = "$";
  for (const JsonStep& step : *steps) standard += bracketed(step);
  return standard;
}

}  // namespace weir::table
