#pragma once

#include <set>

#include "base/text.h"
#include "hub/config_schema.h"
#include "hub/config_table.h"
#include "store/store.h"

namespace weir::hub {

// What the readers of the configuration's tables share.

class UniqueNames {
 public:
  explicit UniqueNames(std::string_view kind) : kind_(kind) {}

  Status add(const Settings& settings, std::string_view scope = "") {
    const std::string& name = settings.text("name");
    if (taken_.emplace(scope, fold_case(name)).second) return {};
    return settings.blame("name", fmt::format("another {} is called {} too", kind_, quote(name)));
  }

 private:
  std::string_view kind_;
  std::set<std::pair<std::string, std::string>> taken_;
};

template <typename Kind>
Result<const Kind*> read_kind(const ConfigTable& table, const std::vector<Kind>& kinds) {
  const Settings settings = WEIR_TRY(table.peek(type_setting(kinds)));
  return &*std::ranges::find(kinds, settings.text("type"), &Kind::name);
}

inline Result<store::NamespaceName> read_placement(const Settings& settings) {
  for (const std::string_view key : {"tenant", "namespace"}) {
    const Status valid = store::check_tenancy_id(settings.text(key));
    if (!valid.ok()) return settings.blame(key, valid.message());
  }
  return store::NamespaceName{settings.text("tenant"), settings.text("namespace")};
}

}  // namespace weir::hub
