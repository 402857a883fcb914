#include "hub/config_table.h"

#include <toml++/toml.h>

#include <cstdlib>

#include "base/text.h"

namespace weir::hub {
namespace {

Result<std::string> expand_environment(std::string_view text) {
  std::string expanded;
  for (std::size_t start = 0; (start = text.find("${")) != text.npos;) {
    expanded += text.substr(0, start);
    text.remove_prefix(start + 2);
    if (expanded.ends_with('$')) {  // $${ stands for ${.
      expanded += '{';
      continue;
    }
    const std::size_t end = text.find('}');
    if (end == text.npos)
      return invalid("a ${{ has no }}; write $${{ for the characters themselves");
    const std::string name(text.substr(0, end));
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) return invalid("the environment variable {} is not set", quote(name));
    expanded += value;
    text.remove_prefix(end + 1);
  }
  expanded += text;
  if (!is_utf8(expanded)) return invalid("an environment variable in it is not UTF-8 text");
  return expanded;
}

Result<std::string> as_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return expand_environment(text->get());
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  if (const auto* boolean = node.as_boolean())
    return std::string(boolean->get() ? "true" : "false");
  return invalid("expected a single value: text in quotes, a number, true or false");
}

template <typename Item>
Result<SettingValue> as_list(const toml::array& array, Setting::Kind item_kind) {
  std::vector<Item> items;
  for (const toml::node& item : array) {
    items.push_back(
        std::get<Item>(WEIR_TRY(parse_setting({.kind = item_kind}, WEIR_TRY(as_text(item))))));
  }
  return items;
}

Result<SettingValue> as_map(const toml::table& table) {
  TextMap map;
  for (const auto& [name, value] : table) map.emplace(name.str(), WEIR_TRY(as_text(value)));
  return map;
}

Result<SettingValue> as_value(const Setting& setting, const toml::node& node) {
  using Kind = Setting::Kind;
  const toml::array* array = node.as_array();
  if (array && setting.kind == Kind::kTextList) return as_list<std::string>(*array, Kind::kText);
  if (node.is_string() && setting.kind == Kind::kTextList)
    return std::vector{WEIR_TRY(as_text(node))};
  if (array && setting.kind == Kind::kNumberList) return as_list<double>(*array, Kind::kNumber);
  if (node.is_table() && setting.kind == Kind::kTextMap) return as_map(*node.as_table());
  return parse_setting(setting, WEIR_TRY(as_text(node)));
}

}  // namespace

struct ConfigTable::Node {
  std::shared_ptr<const toml::table> root;
  std::string file_name;
  const toml::table* table;
  std::string path;
  std::size_t line;

  std::string place(std::size_t at) const { return fmt::format("{}:{}", file_name, at); }
  std::string path_of(std::string_view key) const {
    return fmt::format("{}{}{}", path, path.empty() ? "" : ".", key);
  }
  Status blame(std::string_view key, const toml::node& value, std::string_view problem) const {
    return invalid("{}: {}: {}", place(value.source().begin.line), path_of(key), problem);
  }
  ConfigTable child(std::string_view key, const toml::table& found, std::size_t at) const {
    return ConfigTable(std::make_shared<Node>(Node{root, file_name, &found, path_of(key), at}));
  }

  Result<Settings> read(const SettingList& declared) const {
    Settings settings(path, place(line));
    for (const Setting& setting : declared) {
      const toml::node* given = table->get(setting.name);
      if (given == nullptr) continue;
      auto value = as_value(setting, *given);
      if (!value.ok()) return blame(setting.name, *given, value.status().message());
      settings.set(setting.name, *std::move(value), place(given->source().begin.line));
    }
    WEIR_TRY(settings.add_defaults(declared));
    return settings;
  }
};

Result<ConfigTable> ConfigTable::parse(std::string_view text, const std::string& file_name) {
  try {
    const auto root = std::make_shared<const toml::table>(toml::parse(text));
    return ConfigTable(std::make_shared<Node>(Node{root, file_name, root.get(), "", 1}));
  } catch (const toml::parse_error& failure) {
    // The key alone, since the rest of the line may be a secret.
    const std::size_t line = failure.source().begin.line;
    const auto lines = split(text, '\n');
    const std::string_view source = line - 1 < lines.size() ? lines[line - 1] : "";
    const std::size_t equals = source.find('=');
    return invalid("{}:{}: {}{}", file_name, line,
                   equals == source.npos ? "" : as_utf8(trim(source.substr(0, equals))) + ": ",
                   failure.description());
  }
}

Result<Settings> ConfigTable::read(const SettingList& declared,
                                   const std::vector<std::string_view>& subtables) const {
  std::vector<std::string_view> known = subtables;
  for (const Setting& setting : declared) known.push_back(setting.name);
  for (const auto& [key, value] : *node_->table) {
    if (std::ranges::find(known, key.str()) != known.end()) continue;
    return node_->blame(key.str(), value, unknown_key_advice(key.str(), std::move(known)));
  }
  return node_->read(declared);
}

Result<Settings> ConfigTable::peek(const Setting& declared) const {
  return node_->read({declared});
}

Result<ConfigTable> ConfigTable::table(std::string_view name) const {
  static const toml::table empty;
  const toml::node* found = node_->table->get(name);
  if (found == nullptr) return node_->child(name, empty, node_->line);
  if (found->is_table()) return node_->child(name, *found->as_table(), found->source().begin.line);
  return node_->blame(name, *found, fmt::format("write it as [{}]", node_->path_of(name)));
}

Result<std::vector<ConfigTable>> ConfigTable::tables(std::string_view name) const {
  std::vector<ConfigTable> tables;
  const toml::node* found = node_->table->get(name);
  if (found == nullptr) return tables;
  const toml::array* array = found->as_array();
  if (array == nullptr || !(array->empty() || array->is_array_of_tables())) {
    return node_->blame(name, *found,
                        fmt::format("write each one as [[{}]]", node_->path_of(name)));
  }
  for (const toml::node& item : *array) {
    tables.push_back(node_->child(name, *item.as_table(), item.source().begin.line));
  }
  return tables;
}

}  // namespace weir::hub
