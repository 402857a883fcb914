#pragma once

#include <string>

#include "base/settings.h"

// The declarations of the configuration's own tables. Connectors declare theirs.
namespace weir::hub {

const SettingList& store_settings();
const SettingList& feed_settings();
// The name of a source or job, and the namespace that it works in.
const SettingList& placement_settings();

// The `type` key that picks one of `kinds`.
template <typename Kind>
Setting type_setting(const std::vector<Kind>& kinds) {
  Setting type{.name = "type", .help = "It decides which other keys there are.", .required = true};
  for (const Kind& kind : kinds) type.choices.push_back(kind.name);
  return type;
}

// Every key, in Markdown.
std::string reference_page();
std::string reference_section(std::string_view heading, const SettingList& settings);
std::string reference_variant(std::string_view type, std::string_view help,
                              const SettingList& settings, std::string_view key = "type");

}  // namespace weir::hub
