#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/status.h"
#include "base/time.h"

namespace weir {

// The one declaration of a configuration key. It yields the key's validation and its row in the
// reference page.
struct Setting {
  enum class Kind {
    kText,
    kBoolean,
    kInteger,
    kNumber,
    kDuration,
    kSize,
    kTextList,
    kNumberList,
    kTextMap,
  };

  std::string_view name;
  Kind kind = Kind::kText;
  // The default, as it would be typed without quotes. Absent if the key has none.
  std::optional<std::string_view> preset;
  std::string_view help;
  bool required = false;
  // The only texts allowed, in any letter case; empty allows any.
  std::vector<std::string_view> choices;
  // Bounds of an integer; of a duration, in milliseconds.
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  // Never shown again once it has been given.
  bool secret = false;
};

using SettingList = std::vector<Setting>;

SettingList joined(std::initializer_list<SettingList> lists);

using TextMap = std::map<std::string, std::string, std::less<>>;

// A table's keys as flat text, the form of a spreadsheet's row. Bars separate the items of a list,
// and an entry of a map has the key MAP.NAME.
using Cells = TextMap;
inline constexpr char kListSeparator = '|';

using SettingValue = std::variant<std::string, bool, std::int64_t, double, Ticks,
                                  std::vector<std::string>, std::vector<double>, TextMap>;

// Checks a single value, given as text, against its declaration. Errors repeat the text only
// for kinds that cannot be secret.
Result<SettingValue> parse_setting(const Setting& setting, std::string_view text);

// The declaration that a cell's key belongs to, or null.
const Setting* find_setting(const SettingList& declared, std::string_view cell_key);

// What to tell someone who gave `key`: the known one that they most likely meant, or all of them.
std::string unknown_key_advice(std::string_view key, std::vector<std::string_view> known);

// The checked values of one table of the configuration, defaults included.
class Settings {
 public:
  // `table` is the table's path, such as "job.destination", or a word and a space to go before each
  // key; `place` is FILE:LINE.
  Settings(std::string table, std::string place)
      : table_(std::move(table)), place_(std::move(place)) {}

  void set(std::string_view name, SettingValue value, std::string place);
  // Fills in what was left out; fails if that is a required key.
  Status add_defaults(const SettingList& declared);

  // Checks and sets each cell, and then adds the defaults.
  Status read(const SettingList& declared, const Cells& cells);
  // The keys that were given, each in one spelling, so that equal values give equal cells.
  Cells cells() const;

  bool has(std::string_view name) const { return values_.contains(name); }
  // The key must have a value, of its declared kind; a size is an integer of bytes.
  template <typename T>
  const T& get(std::string_view name) const {
    const auto found = values_.find(name);
    WEIR_CHECK(found != values_.end() && std::holds_alternative<T>(found->second.value));
    return *std::get_if<T>(&found->second.value);
  }
  template <typename T>
  std::optional<T> find(std::string_view name) const {
    return has(name) ? std::optional(get<T>(name)) : std::nullopt;
  }
  const std::string& text(std::string_view name) const { return get<std::string>(name); }

  // Turns a problem with a key's value into an error that names file, line and key.
  Status blame(std::string_view name, std::string_view problem) const;
  template <typename T>
  Result<T> check(std::string_view name, Result<T> result) const {
    if (result.ok()) return result;
    return blame(name, result.status().message());
  }

 private:
  struct Given {
    SettingValue value;
    std::string place;  // Empty where it is the table's.
    bool is_default = false;
  };

  std::string table_;
  std::string place_;
  std::map<std::string, Given, std::less<>> values_;
};

}  // namespace weir
