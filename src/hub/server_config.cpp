#include "hub/server_config.h"

#include <filesystem>

namespace weir::hub {

const SettingList& server_settings() {
  static const SettingList settings{
      {.name = "listen",
       .preset = "127.0.0.1:5590",
       .help = "Where HTTP is served. `--listen` overrides it."},
      {.name = "data",
       .help = "The data folder, relative to this file. `--data` overrides it. Without either, "
               "`weir-data` in the current folder."},
      {.name = "anonymous",
       .preset = "off",
       .help = "`loopback` lets programs on this machine, but not web pages, read and write tenant "
               "`default` without a token.",
       .choices = {"off", "loopback"}},
      {"plain_http", Setting::Kind::kBoolean, "false",
       "Allows listening beyond loopback, where secrets and data then cross the network "
       "unencrypted."},
  };
  return settings;
}

Result<ServerConfig> read_server(const Settings& server, const std::string& file_name) {
  ServerConfig config{
      WEIR_TRY(server.check("listen", parse_address(server.text("listen"), kDefaultPort))),
      server.text("anonymous") == "loopback", server.get<bool>("plain_http"), "weir-data"};
  if (server.has("data")) {
    if (server.text("data").empty()) return server.blame("data", "cannot be empty");
    config.data_folder = std::filesystem::path(file_name).parent_path() / server.text("data");
  }
  return config;
}

}  // namespace weir::hub
