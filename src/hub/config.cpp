#include "hub/config.h"

#include "base/input.h"
#include "hub/config_parts.h"

namespace weir::hub {
namespace {

Status read_storage(const ConfigTable& root, Config& config) {
  const Settings store = WEIR_TRY(WEIR_TRY(root.table("store")).read(store_settings()));
  const Settings feed = WEIR_TRY(WEIR_TRY(root.table("feed")).read(feed_settings()));
  config.store.min_free_bytes = store.get<std::int64_t>("min_free");
  config.store.namespaces.retention.age = feed.get<Ticks>("retention");
  config.store.namespaces.retention.bytes = feed.get<std::int64_t>("max_size");
  config.signup_idle = feed.get<Ticks>("signup_idle");
  return {};
}

Status read_sources(const ConfigTable& root, Config& config) {
  UniqueNames source_names("source");
  UniqueNames tag_names("tag");
  for (const ConfigTable& table : WEIR_TRY(root.tables("source"))) {
    const auto& kinds = collect::source_kinds();
    const collect::SourceKind& kind = *WEIR_TRY(read_kind(table, kinds));
    const Settings source = WEIR_TRY(table.read(joined({placement_settings(),
                                                        {type_setting(kinds)},
                                                        collect::common_source_settings(),
                                                        kind.settings}),
                                                {"tag"}));
    WEIR_TRY(source_names.add(source));
    const store::NamespaceName space = WEIR_TRY(read_placement(source));

    const SettingList tag_settings = joined({collect::common_tag_settings(), kind.tag_settings});
    std::vector<Settings> tags;
    for (const ConfigTable& tag : WEIR_TRY(table.tables("tag"))) {
      tags.push_back(WEIR_TRY(tag.read(tag_settings)));
      WEIR_TRY(tag_names.add(tags.back(), space.key()));
    }
    collect::SourcePlan plan = WEIR_TRY(collect::plan_source(kind, source, tags));
    config.sources.push_back({space, std::move(plan)});
  }
  return {};
}

}  // namespace

Result<Config> parse_config(std::string_view text, const std::string& file_name) {
  const ConfigTable root = WEIR_TRY(ConfigTable::parse(text, file_name));
  WEIR_TRY(root.read({}, {"server", "store", "feed", "source", "job", "connection"}));
  Config config;
  config.file_name = file_name;
  const Settings server = WEIR_TRY(WEIR_TRY(root.table("server")).read(server_settings()));
  config.server = WEIR_TRY(read_server(server, file_name));
  config.data_folder = config.server.data_folder;
  WEIR_TRY(read_storage(root, config));
  WEIR_TRY(read_sources(root, config));
  config.jobs = WEIR_TRY(read_jobs(root, file_name));
  return config;
}

Result<Config> load_config(const std::string& file_name) {
  return parse_config(WEIR_TRY(read_input(file_name)), file_name);
}

}  // namespace weir::hub
