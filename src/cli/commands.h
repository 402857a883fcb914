#pragma once

#include <optional>
#include <string>

#include "hub/config.h"

namespace weir::cli {

struct ServeOptions {
  std::optional<std::string> config_file;
  std::optional<std::string> data_folder;
  std::optional<std::string> listen;
};

// Returns after SIGTERM or SIGINT, once the hub has shut down.
Status serve(const ServeOptions& options);

Status check(const std::string& config_file);

Result<hub::Config> load_config(const std::string& config_file);

}  // namespace weir::cli
