#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hub/job_config.h"
#include "hub/server_config.h"
#include "hub/source_config.h"
#include "hub/table_config.h"
#include "store/store.h"

namespace weir::hub {

// A configuration that has been checked in full, without touching the disk or the network.
struct Config {
  std::string file_name;  // Empty without a file.
  ServerConfig server;
  std::string data_folder;
  store::StoreOptions store;
  Ticks signup_idle{};
  // By table, what was given for those that take effect only at a start.
  std::map<std::string, Cells> fixed;
  SourcesConfig sources;
  JobsConfig jobs;
  TablesConfig tables;
};

// An error names the file, line and key. Empty text gives the defaults.
Result<Config> parse_config(std::string_view text, const std::string& file_name);
Result<Config> load_config(const std::string& file_name);

}  // namespace weir::hub
