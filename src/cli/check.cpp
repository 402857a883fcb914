#include "cli/commands.h"
#include "hub/config.h"
#include "hub/config_schema.h"

namespace weir::cli {
namespace {

Status check(const std::string& config_file) {
  const hub::Config config = WEIR_TRY(hub::load_config(config_file));
  fmt::print("{} is valid: {} source(s), {} tag(s), {} job(s)\n", config_file,
             config.sources.sources.size(), config.sources.tag_count(), config.jobs.size());
  return {};
}

}  // namespace

void add_check_commands(const Command& weir) {
  auto& config_file = weir.keep<std::string>();
  weir.add("check", "Validate a configuration file without running it",
           "weir check --config plant.toml")
      .required("--config FILE", config_file, "The file to validate")
      .run([&config_file] { return check(config_file); });

  weir.add("settings", "Print every configuration key, as Markdown", "weir settings | less")
      .run([] {
        fmt::print("{}", hub::reference_page());
        return Status();
      });
}

}  // namespace weir::cli
