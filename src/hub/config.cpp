#include "hub/config.h"

#include <filesystem>
#include <set>

#include "base/text.h"
#include "hub/config_schema.h"
#include "hub/config_table.h"

namespace weir::hub {
namespace {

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

Result<store::NamespaceName> read_placement(const Settings& settings) {
  for (const std::string_view key : {"tenant", "namespace"}) {
    const Status valid = store::check_tenancy_id(settings.text(key));
    if (!valid.ok()) return settings.blame(key, valid.message());
  }
  return store::NamespaceName{settings.text("tenant"), settings.text("namespace")};
}

Status read_server(const ConfigTable& root, const std::string& file_name, Config& config) {
  const Settings server = WEIR_TRY(WEIR_TRY(root.table("server")).read(server_settings()));
  config.server = {
      WEIR_TRY(server.check("listen", parse_address(server.text("listen"), kDefaultPort))),
      server.text("anonymous") == "loopback", server.get<bool>("plain_http")};
  config.data_folder = "weir-data";
  if (server.has("data")) {
    if (server.text("data").empty()) return server.blame("data", "cannot be empty");
    config.data_folder = std::filesystem::path(file_name).parent_path() / server.text("data");
  }
  return {};
}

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

Status read_jobs(const ConfigTable& root, Config& config) {
  UniqueNames job_names("job");
  for (const ConfigTable& table : WEIR_TRY(root.tables("job"))) {
    const Settings job =
        WEIR_TRY(table.read(joined({placement_settings(), push::job_settings()}), {"destination"}));
    WEIR_TRY(job_names.add(job));
    const store::NamespaceName space = WEIR_TRY(read_placement(job));

    const auto& kinds = push::destination_kinds();
    const ConfigTable target = WEIR_TRY(table.table("destination"));
    const push::DestinationKind& kind = *WEIR_TRY(read_kind(target, kinds));
    const Settings destination =
        WEIR_TRY(target.read(joined({{type_setting(kinds)}, kind.settings})));
    push::JobPlan plan = WEIR_TRY(push::plan_job(job, kind, destination));
    config.jobs.push_back({space, std::move(plan)});
  }
  return {};
}

}  // namespace

Result<Config> parse_config(std::string_view text, const std::string& file_name) {
  const ConfigTable root = WEIR_TRY(ConfigTable::parse(text, file_name));
  WEIR_TRY(root.read({}, {"server", "store", "feed", "source", "job"}));
  Config config;
  WEIR_TRY(read_server(root, file_name, config));
  WEIR_TRY(read_storage(root, config));
  WEIR_TRY(read_sources(root, config));
  WEIR_TRY(read_jobs(root, config));
  return config;
}

}  // namespace weir::hub
