#pragma once

#include "base/settings.h"
#include "cli/command.h"

// The files that `add_collect_commands` gathers, and what they share.
namespace weir::cli {

void add_modbus_commands(const Command& weir);
void add_opcua_commands(const Command& weir);
void add_tag_commands(const Command& weir);

// Settings of a source as a command's arguments: `url` is a plain one, and `stop_bits` is
// --stop-bits. A secret comes from the environment instead, such as WEIR_SOURCE_PASSWORD.
class SourceOptions {
 public:
  // The result lives as long as the command's action.
  static const SourceOptions& declare(const Command& command, const SettingList& declared);
  Result<Settings> read() const;

 private:
  const SettingList* declared_ = nullptr;
  std::string url_;
  std::map<std::string, std::optional<std::string>> texts_;
  std::map<std::string, bool> flags_;
};

}  // namespace weir::cli
