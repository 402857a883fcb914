#include "base/settings.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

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

template <typename Item>
Result<SettingValue> parse_list_cell(std::string_view cell, Setting::Kind item_kind) {
  std::vector<Item> items;
  for (const std::string_view item : split(cell, kListSeparator)) {
    if (trim(item).empty()) continue;
    items.push_back(std::get<Item>(WEIR_TRY(parse_setting({.kind = item_kind}, trim(item)))));
  }
  return items;
}

Result<SettingValue> parse_cell(const Setting& setting, std::string_view cell) {
  using Kind = Setting::Kind;
  if (setting.kind == Kind::kTextList) return parse_list_cell<std::string>(cell, Kind::kText);
  if (setting.kind == Kind::kNumberList) return parse_list_cell<double>(cell, Kind::kNumber);
  return parse_setting(setting, cell);
}

// Insertions, deletions and substitutions of one letter.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < b.size(); ++i) {
      const std::size_t replaced = diagonal + (ascii_lower(letter) == b[i] ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replaced, row[i] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

SettingList joined(std::initializer_list<SettingList> lists) {
  SettingList all;
  for (const SettingList& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

const Setting* find_setting(const SettingList& declared, std::string_view cell_key) {
  const std::string_view name = cell_key.substr(0, cell_key.find('.'));
  const auto found = std::ranges::find(declared, name, &Setting::name);
  if (found == declared.end()) return nullptr;
  return name == cell_key || found->kind == Setting::Kind::kTextMap ? &*found : nullptr;
}

std::string unknown_key_advice(std::string_view key, std::vector<std::string_view> known) {
  constexpr std::size_t kLongestCompared = 64;
  key = key.substr(0, kLongestCompared);
  std::ranges::sort(known);
  const auto distance = [&](std::string_view name) { return edit_distance(key, name); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && distance(*nearest) <= (key.size() + 2) / 3) {
    return fmt::format("unknown key; did you mean {}?", *nearest);
  }
  return "unknown key; the keys here are " + join(known, ", ");
}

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
    case Setting::Kind::kTextMap:
      return invalid(R"(expected names and values, such as {{ area = "North" }})");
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
    if (!setting.preset) continue;
    values_.emplace(setting.name, Given{*parse_setting(setting, *setting.preset), "", true});
  }
  return {};
}

Status Settings::read(const SettingList& declared, const Cells& cells) {
  for (const auto& [key, cell] : cells) {
    const Setting* setting = find_setting(declared, key);
    if (setting == nullptr) {
      std::vector<std::string_view> known(declared.size());
      std::ranges::transform(declared, known.begin(), &Setting::name);
      return blame(key, unknown_key_advice(key, std::move(known)));
    }
    if (key == setting->name) {
      set(key, WEIR_TRY(check(key, parse_cell(*setting, cell))), "");
      continue;
    }
    Given& map = values_.emplace(setting->name, Given{TextMap()}).first->second;
    std::get<TextMap>(map.value).emplace(key.substr(setting->name.size() + 1), cell);
  }
  return add_defaults(declared);
}

Cells Settings::cells() const {
  Cells cells;
  for (const auto& entry : values_) {
    const std::string& name = entry.first;
    const auto add = [&]<typename Value>(const Value& value) {
      if constexpr (std::is_same_v<Value, TextMap>) {
        for (const auto& [key, text] : value) cells.emplace(fmt::format("{}.{}", name, key), text);
      } else if constexpr (std::is_same_v<Value, Ticks>) {
        cells.emplace(name, format_duration(value));
      } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
        cells.emplace(name, fmt::format("{}", value));
      } else {
        cells.emplace(name, fmt::format("{}", fmt::join(value, {&kListSeparator, 1})));
      }
    };
    if (!entry.second.is_default) std::visit(add, entry.second.value);
  }
  return cells;
}

Status Settings::blame(std::string_view name, std::string_view problem) const {
  const auto found = values_.find(name);
  const bool has_place = found != values_.end() && !found->second.place.empty();
  return invalid("{}: {}{}{}: {}", has_place ? found->second.place : place_, table_,
                 table_.empty() || table_.ends_with(' ') ? "" : ".", name, problem)
      .with_parameter("Key", std::string(name));
}

}  // namespace weir
