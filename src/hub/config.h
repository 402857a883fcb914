#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "collect/source_runner.h"
#include "push/job_plan.h"
#include "store/store.h"

namespace weir::hub {

struct ServerConfig {
  Address listen;
  bool anonymous_loopback = false;
  bool plain_http = false;
};

template <typename Plan>
struct Placed {
  store::NamespaceName space;
  Plan plan;
};

// A configuration that has been checked in full, without touching the disk or the network.
struct Config {
  ServerConfig server;
  std::string data_folder;
  store::StoreOptions store;
  Ticks signup_idle{};
  std::vector<Placed<collect::SourcePlan>> sources;
  std::vector<Placed<push::JobPlan>> jobs;
};

inline constexpr std::uint16_t kDefaultPort = 5590;

// An error names the file, line and key. Empty text gives the defaults.
Result<Config> parse_config(std::string_view text, const std::string& file_name);

}  // namespace weir::hub
