#pragma once

#include "cli/command.h"
#include "client/client.h"

namespace weir::cli {

// The options by which a command finds a running hub and logs in.
//
// Credentials come from WEIR_CLIENT_ID and WEIR_CLIENT_SECRET. Without those, a hub on this machine
// is asked for its data folder, and the administrator's are read there by whoever may.
class Remote {
 public:
  // Adds the options to `command`. The result lives as long as the command's action.
  static const Remote& declare(const Command& command);
  static Remote of_data_folder(std::string folder);
  // The first that exists of those in which a hub usually runs.
  static std::string usual_data_folder();

  Result<client::Account> account() const;
  Result<client::Client> connect() const { return client::Client(WEIR_TRY(account())); }

 private:
  client::Account given_;
  std::string data_folder_;
};

}  // namespace weir::cli
