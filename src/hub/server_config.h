#pragma once

#include "base/address.h"
#include "base/settings.h"

namespace weir::hub {

inline constexpr std::uint16_t kDefaultPort = 5590;

// [server]. It takes effect at a start, not at a reload.
struct ServerConfig {
  Address listen;
  bool anonymous_loopback = false;
  bool plain_http = false;
  std::string data_folder;
  // Both or neither.
  std::string certificate_file;
  std::string key_file;
};

const SettingList& server_settings();

// Paths are relative to `file_name`.
Result<ServerConfig> read_server(const Settings& server, const std::string& file_name);

}  // namespace weir::hub
