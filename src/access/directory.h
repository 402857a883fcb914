#pragma once

#include "access/clients.h"
#include "access/communities.h"
#include "access/login_guard.h"
#include "access/sign_in_codes.h"

namespace weir::access {

// Everyone who may use the hub. It turns credentials into principals, from the records as they are
// at that moment. Tokens are signed rather than stored, so they survive a restart and cost no
// write. Safe to call from any thread.
class Directory {
 public:
  struct Login {
    std::string client_id;
    std::string secret;
    std::string peer;  // Failures are counted for each peer and client.
  };
  struct Token {
    std::string text;
    std::chrono::seconds lifetime;
  };

  Directory(store::SystemLog& system, const Clock& clock);

  Status ensure_administrator(FileSystem& files, const std::string& folder) {
    return clients.ensure_administrator(files, folder);
  }

  // These fail with kUnauthenticated, without saying which part was wrong, or with kTooOften.
  Result<Principal> check_secret(const Login& login);
  Result<Token> issue_token(const Login& login);
  Result<Principal> check_token(std::string_view token) const;

  // The trustee with the id that the hub knows it by. A role may be given by name.
  Result<Trustee> resolve(std::string_view tenant, const Trustee& trustee) const;

  Roles roles;
  Clients clients;
  Communities communities;
  SignInCodes sign_in_codes;

 private:
  Result<std::pair<Client, Secret>> log_in(const Login& login);
  Principal principal_of(const Client& client) const;

  Records<Client> client_records_;
  const Clock& clock_;
  LoginGuard guard_;
};

}  // namespace weir::access
