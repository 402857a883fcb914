#include "api/weir/settings_json.h"

#include "base/text.h"

namespace weir::api {
namespace {

using SettingKind = Setting::Kind;

bool is_list(const Setting& setting) {
  return setting.kind == SettingKind::kTextList || setting.kind == SettingKind::kNumberList;
}

std::string list_cell(const Json& list) {
  std::string cell;
  for (const Json& item : list.is_text() ? std::vector{list} : list.items()) {
    const std::string text = item.scalar_text();
    if (text.find(kListSeparator) != text.npos) item.fail("cannot hold a bar");
    if (!cell.empty()) cell += kListSeparator;
    cell += text;
  }
  return cell;
}

void write_item(JsonWriter& json, SettingKind kind, std::string_view cell) {
  const bool is_bare = kind == SettingKind::kBoolean || kind == SettingKind::kInteger ||
                       kind == SettingKind::kNumber || kind == SettingKind::kNumberList;
  if (is_bare) return json.raw_value().append(cell);
  json.value(cell);
}

}  // namespace

Status read_settings(const Json& object, const SettingList& declared, Cells& cells,
                     std::string_view skipped) {
  for (const auto& [key, value] : object.members()) {
    if (!skipped.empty() && key == skipped) continue;
    const Setting* setting = find_setting(declared, key);
    std::erase_if(cells, [&name = key](const auto& cell) {
      return cell.first == name || cell.first.starts_with(name + '.');
    });
    if (setting == nullptr) {
      cells[key] = "";  // Refused, with advice, when the cells are checked.
    } else if (setting->kind == SettingKind::kTextMap && key == setting->name) {
      for (const auto& [name, text] : value.members())
        cells[fmt::format("{}.{}", key, name)] = text.scalar_text();
    } else if (value.present()) {
      cells[key] = is_list(*setting) ? list_cell(value) : value.scalar_text();
    }
  }
  return object.status();
}

Status name_from_path(Cells& cells, const std::string& name) {
  if (same_name(cells.try_emplace("name", name).first->second, name)) return {};
  return invalid("the body's name is {}, but the path's is {}", quote(cells["name"]), quote(name));
}

void write_settings(JsonWriter& json, const SettingList& declared, const Cells& cells) {
  for (const Setting& setting : declared) {
    if (setting.secret) continue;
    if (setting.kind == SettingKind::kTextMap) {
      const std::string prefix = fmt::format("{}.", setting.name);
      auto entry = cells.lower_bound(prefix);
      const auto is_entry = [&] {
        return entry != cells.end() && entry->first.starts_with(prefix);
      };
      if (!is_entry()) continue;
      json.key(setting.name).begin_object();
      for (; is_entry(); ++entry) json.member(entry->first.substr(prefix.size()), entry->second);
      json.end_object();
    }
    const auto found = cells.find(setting.name);
    if (found == cells.end()) continue;
    json.key(setting.name);
    if (!is_list(setting)) {
      write_item(json, setting.kind, found->second);
      continue;
    }
    json.begin_array();
    for (const std::string_view item : split(found->second, kListSeparator)) {
      if (!item.empty()) write_item(json, setting.kind, item);
    }
    json.end_array();
  }
}

}  // namespace weir::api
