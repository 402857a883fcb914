#include "hub/server_config.h"

#include <filesystem>

namespace weir::hub {

const SettingList& server_settings() {
  static const SettingList settings{
      {.name = "listen",
       .preset = "127.0.0.1:5590",
       .help =
           "Where the API is served, with TLS unless that is loopback. `--listen` overrides it."},
      {.name = "data",
       .help = "The data folder, relative to this file. `--data` overrides it. Without either, "
               "`weir-data` in the current folder."},
      {.name = "anonymous",
       .preset = "off",
       .help = "`loopback` lets programs on this machine, but not web pages, read and write tenant "
               "`default` without a token.",
       .choices = {"off", "loopback"}},
      {.name = "certificate",
       .help = "A PEM file, with its chain. It turns TLS on. Without it, a hub that listens beyond "
               "loopback makes its own."},
      {.name = "key", .help = "The certificate's PEM key, not encrypted."},
      {"plain_http", Setting::Kind::kBoolean, "false",
       "Turns TLS off beyond loopback, where secrets and data then cross the network unencrypted."},
  };
  return settings;
}

Result<ServerConfig> read_server(const Settings& server, const std::string& file_name) {
  ServerConfig config{
      WEIR_TRY(server.check("listen", parse_address(server.text("listen"), kDefaultPort))),
      server.text("anonymous") == "loopback", server.get<bool>("plain_http"), "weir-data"};
  const std::pair<std::string_view, std::string*> paths[] = {
      {"data", &config.data_folder},
      {"certificate", &config.certificate_file},
      {"key", &config.key_file}};
  for (const auto& [name, path] : paths) {
    if (!server.has(name)) continue;
    if (server.text(name).empty()) return server.blame(name, "cannot be empty");
    *path = std::filesystem::path(file_name).parent_path() / server.text(name);
  }
  if (server.has("certificate") != server.has("key")) {
    return server.blame(server.has("key") ? "key" : "certificate", "give both certificate and key");
  }
  if (server.has("certificate") && config.plain_http) {
    return server.blame("plain_http", "cannot be true when there is a certificate");
  }
  return config;
}

}  // namespace weir::hub
