#include "hub/config.h"

#include "base/input.h"
#include "hub/config_parts.h"
#include "hub/history_config.h"

namespace weir::hub {
namespace {

Status read_storage(const ConfigTable& root, Config& config) {
  const Settings store = WEIR_TRY(WEIR_TRY(root.table("store")).read(store_settings()));
  const Settings feed = WEIR_TRY(WEIR_TRY(root.table("feed")).read(feed_settings()));
  config.fixed["store"] = store.cells();
  config.fixed["feed"] = feed.cells();
  config.fixed["history"] = WEIR_TRY(read_history_limits(root, config.store));
  config.store.min_free_bytes = store.get<std::int64_t>("min_free");
  config.store.namespaces.retention.age = feed.get<Ticks>("retention");
  config.store.namespaces.retention.bytes = feed.get<std::int64_t>("max_size");
  config.signup_idle = feed.get<Ticks>("signup_idle");
  return {};
}

}  // namespace

Result<Config> parse_config(std::string_view text, const std::string& file_name) {
  const ConfigTable root = WEIR_TRY(ConfigTable::parse(text, file_name));
  WEIR_TRY(root.read(
      {}, {"server", "store", "feed", "history", "source", "job", "connection", "table"}));
  Config config;
  config.file_name = file_name;
  const Settings server = WEIR_TRY(WEIR_TRY(root.table("server")).read(server_settings()));
  config.server = WEIR_TRY(read_server(server, file_name));
  config.fixed["server"] = server.cells();
  config.data_folder = config.server.data_folder;
  WEIR_TRY(read_storage(root, config));
  config.sources = WEIR_TRY(read_sources(root, file_name));
  config.jobs = WEIR_TRY(read_jobs(root, file_name));
  config.tables = WEIR_TRY(read_tables(root, file_name));
  return config;
}

Result<Config> load_config(const std::string& file_name) {
  return parse_config(WEIR_TRY(read_input(file_name)), file_name);
}

}  // namespace weir::hub
