#include "hub/history_config.h"

#include "hub/config_parts.h"

namespace weir::hub {
namespace {

constexpr std::int64_t kSmallestHistory = 1'000'000;

SettingList history_settings() {
  return {
      {.name = "max_age",
       .kind = Setting::Kind::kDuration,
       .help = "Events with older times are [dropped](history.md). Without it, none are.",
       .least = 1'000},
      {"max_size",
       Setting::Kind::kSize,
       {},
       "Past this much history in a namespace, what was written first is dropped. Without it, no "
       "limit."},
  };
}

SettingList limited_namespace_settings() {
  return joined({{{.name = "tenant", .preset = kDefaultTenant, .help = "The namespace's tenant."},
                  {.name = "namespace",
                   .help = "It gets these limits instead of all those above.",
                   .required = true}},
                 history_settings()});
}

Result<store::HistoryLimits> read_limits(const Settings& settings) {
  const std::optional<std::int64_t> bytes = settings.find<std::int64_t>("max_size");
  if (bytes && *bytes < kSmallestHistory) return settings.blame("max_size", "must be at least 1MB");
  return store::HistoryLimits{settings.find<Ticks>("max_age"), bytes};
}

}  // namespace

Result<Cells> read_history_limits(const ConfigTable& root, store::StoreOptions& options) {
  const ConfigTable history = WEIR_TRY(root.table("history"));
  const Settings common = WEIR_TRY(history.read(history_settings(), {"namespace"}));
  options.namespaces.history = WEIR_TRY(read_limits(common));
  Cells given = common.cells();
  for (const ConfigTable& table : WEIR_TRY(history.tables("namespace"))) {
    const Settings settings = WEIR_TRY(table.read(limited_namespace_settings()));
    const std::string key = WEIR_TRY(read_placement(settings)).key();
    if (!options.history.emplace(key, WEIR_TRY(read_limits(settings))).second) {
      return settings.blame("namespace", "it has been given limits already");
    }
    for (const auto& [name, value] : settings.cells())
      given[fmt::format("{} {}", key, name)] = value;
  }
  return given;
}

std::string history_reference() {
  return reference_section("[history]", history_settings()) +
         reference_section("[[history.namespace]]", limited_namespace_settings());
}

}  // namespace weir::hub
