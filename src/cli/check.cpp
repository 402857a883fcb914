#include <fstream>
#include <sstream>

#include "cli/commands.h"

namespace weir::cli {

Result<hub::Config> load_config(const std::string& config_file) {
  // Not through the store's file system, which opens for writing and cannot read a pipe.
  std::ifstream file(config_file);
  file.peek();
  if (!file.is_open() || file.bad()) {
    return invalid("cannot read {}: {}", config_file, std::generic_category().message(errno));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return hub::parse_config(text.view(), config_file);
}

Status check(const std::string& config_file) {
  const hub::Config config = WEIR_TRY(load_config(config_file));
  std::size_t tags = 0;
  for (const auto& source : config.sources) tags += source.plan.tags.size();
  fmt::print("{} is valid: {} source(s), {} tag(s), {} job(s)\n", config_file,
             config.sources.size(), tags, config.jobs.size());
  return {};
}

}  // namespace weir::cli
