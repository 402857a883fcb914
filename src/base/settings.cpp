#include "base/settings.h"

#include <cmath>

#include "base/numbers.h"
#include "base/text.h"

namespace weir {
namespace {

std::optional<std::int64_t> parse_size(std::string_view text) {
  const std::size_t unit_start = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto count = parse_float<double>(text.substr(0, unit_start));
  const std::string_view unit = trim(text.substr(unit_start));
  const std::pair<std::string_view, double> units[] = {
      {"", 1},      {"B", 1},        {"KB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
      {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
  for (const auto& [name, bytes] : units) {
    if (count && same_word(name, unit) && *count * bytes < 0x1p62) {
      return std::llround(*count * bytes);
    }
  }
  return std::nullopt;
}

Result<SettingValue> parse_choice(const Setting& setting, std::string_view text) {
  for (const std::string_view choice : setting.choices) {
    if (same_word(choice, trim(text))) return std::string(choice);
  }
  return invalid("{} is not one of: {}", quote(text), join(setting.choices, ", "));
}

Result<SettingValue> parse_bounded_duration(const Setting& setting, std::string_view text) {
  using std::chrono::milliseconds;
  const auto duration = parse_duration(trim(text));
  if (!duration) {
    return invalid(R"({} is not a duration such as "250ms", "10s", "5m", "24h" or "7d")",
                   quote(text));
  }
  const std::int64_t count = std::chrono::floor<milliseconds>(*duration).count();
  if (count < setting.least) {
    return invalid("must be at least {}", format_duration(milliseconds(setting.least)));
  }
  if (count > setting.most) {
    return invalid("must be at most {}", format_duration(milliseconds(setting.most)));
  }
  return *duration;
}

}  // namespace

Result<SettingValue> parse_setting(const Setting& setting, std::string_view text) {
  switch (setting.kind) {
    case Setting::Kind::kText:
      if (setting.required && trim(text).empty()) return invalid("cannot be empty");
      return setting.choices.empty() ? SettingValue(std::string(text))
                                     : parse_choice(setting, text);
    case Setting::Kind::kBoolean:
      if (same_word(text, "true") || same_word(text, "false")) return same_word(text, "true");
      return invalid("{} is neither true nor false", quote(text));
    case Setting::Kind::kInteger: {
      const auto value = parse_integer<std::int64_t>(trim(text));
      if (value && *value >= setting.least && *value <= setting.most) return *value;
      return invalid("{} is not a whole number from {} to {}", quote(text), setting.least,
                     setting.most);
    }
    case Setting::Kind::kNumber:
      if (const auto value = parse_float<double>(trim(text))) return *value;
      return invalid("{} is not a number such as 12.5", quote(text));
    case Setting::Kind::kDuration:
      return parse_bounded_duration(setting, text);
    case Setting::Kind::kSize:
      if (const auto bytes = parse_size(trim(text))) return *bytes;
      return invalid(R"({} is not a size such as "500MB" or "10GiB")", quote(text));
    case Setting::Kind::kTextList:
    case Setting::Kind::kNumberList:
      break;
  }
  return invalid("expected a list in square brackets");
}

void Settings::set(std::string_view name, SettingValue value, std::string place) {
  values_.insert_or_assign(std::string(name), Given{std::move(value), std::move(place)});
}

Status Settings::add_defaults(const SettingList& declared) {
  for (const Setting& setting : declared) {
    if (has(setting.name)) continue;
    if (setting.required) return blame(setting.name, "this key is required");
    if (setting.preset) set(setting.name, *parse_setting(setting, *setting.preset), place_);
  }
  return {};
}

Status Settings::blame(std::string_view name, std::string_view problem) const {
  const auto found = values_.find(name);
  return invalid("{}: {}{}{}: {}", found == values_.end() ? place_ : found->second.place, table_,
                 table_.empty() ? "" : ".", name, problem);
}

}  // namespace weir
