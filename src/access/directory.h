#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/file_system.h"
#include "model/principal.h"
#include "store/system_log.h"

namespace weir::access {

// Turns credentials into principals. Directory live in the system log, with their secrets hashed.
// Tokens are signed rather than stored, so they survive a restart and cost no write.
// Safe to call from any thread.
class Directory {
 public:
  static constexpr std::chrono::seconds kTokenLifetime = std::chrono::hours(1);

  Directory(store::SystemLog& system, const Clock& clock) : system_(system), clock_(clock) {}

  // On a hub without clients, makes the administrator and writes admin.json into `folder`.
  Status ensure_administrator(FileSystem& files, const std::string& folder);

  // These fail with kUnauthenticated, without saying which part was wrong.
  Result<Principal> check_secret(std::string_view client_id, std::string_view secret) const;
  Result<std::string> issue_token(std::string_view client_id, std::string_view secret) const;
  Result<Principal> check_token(std::string_view token) const;

 private:
  struct Client;
  Result<Client> find(std::string_view client_id) const;
  Result<Client> find(std::string_view client_id, std::string_view secret) const;

  store::SystemLog& system_;
  const Clock& clock_;
};

}  // namespace weir::access
