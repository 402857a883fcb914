#include "cli/collect_commands.h"

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/remote.h"

namespace weir::cli {
namespace {

Status reload_hub(const Remote& remote) {
  const Json report = WEIR_TRY(WEIR_TRY(remote.connect()).call_for_json("POST", "/weir/v1/reload"));
  for (const char* fate : {"added", "changed", "removed"}) {
    for (const std::string& name : report[fate].texts())
      fmt::print("{} source {}\n", fate, quote(name));
  }
  for (const std::string& warning : report["warnings"].texts())
    fmt::print("warning: {}\n", warning);
  fmt::print("Reloaded.\n");
  return report.status();
}

}  // namespace

const SourceOptions& SourceOptions::declare(const Command& command, const SettingList& declared) {
  auto& options = command.keep<SourceOptions>();
  options.declared_ = &declared;
  for (const Setting& setting : declared) {
    const std::string key(setting.name);
    std::string option = "--" + key;
    std::ranges::replace(option, '_', '-');
    std::string help(setting.help);
    if (!setting.choices.empty()) help += fmt::format(" One of {}.", join(setting.choices, ", "));
    if (key == "url") {
      command.required("URL", options.url_, help);
    } else if (setting.kind == Setting::Kind::kBoolean) {
      command.option(option, options.flags_[key], help);
    } else if (!setting.secret) {
      if (setting.preset) help += fmt::format(" Default {}.", *setting.preset);
      command.option(option + " VALUE", options.texts_[key], help);
    }
  }
  return options;
}

Result<Settings> SourceOptions::read() const {
  // A device that hangs up is an error to report.
  std::signal(SIGPIPE, SIG_IGN);
  Cells cells{{"url", url_}};
  for (const auto& [key, text] : texts_) {
    if (text) cells[key] = *text;
  }
  for (const auto& [key, is_set] : flags_) {
    if (is_set) cells[key] = "true";
  }
  for (const Setting& setting : *declared_) {
    std::string variable = fmt::format("WEIR_SOURCE_{}", setting.name);
    std::ranges::transform(variable, variable.begin(), [](char c) { return std::toupper(c); });
    const char* secret = setting.secret ? std::getenv(variable.c_str()) : nullptr;
    if (secret != nullptr) cells[std::string(setting.name)] = secret;
  }
  Settings settings("", "the arguments");
  WEIR_TRY(settings.read(*declared_, cells));
  return settings;
}

void add_collect_commands(const Command& weir) {
  const Command reload =
      weir.add("reload", "Have the running hub read its configuration file again", "weir reload");
  reload.run([&remote = Remote::declare(reload)] { return reload_hub(remote); });
  add_tag_commands(weir);
  add_modbus_commands(weir);
  add_opcua_commands(weir);
}

}  // namespace weir::cli
