#pragma once

#include <functional>
#include <mutex>

#include "access/roles.h"
#include "base/file_system.h"

namespace weir::access {

inline constexpr std::string_view kAnonymousClient = "anonymous";

// The programs and people that may log in. A tenant's administrators manage its clients, but only
// an administrator of the whole hub can touch another such. Safe to call from any thread.
class Clients {
 public:
  // A secret is known in clear only at this moment.
  struct WithSecret {
    Client client;  // The new secret is its last.
    std::string secret;
  };

  Clients(store::SystemLog& system, const Roles& roles) : records_(system), roles_(roles) {}

  // On a hub without clients, makes the administrator and writes admin.json into `folder`.
  Status ensure_administrator(FileSystem& files, const std::string& folder);
  // Does so afresh, for whoever has the data folder and has lost the secret.
  Status reset_administrator(FileSystem& files, const std::string& folder);

  Result<std::vector<Client>> list(const Principal& principal, std::string_view tenant) const;
  // A client may look at itself.
  Result<Client> find(const Principal& principal, std::string_view tenant,
                      std::string_view id) const;

  // An empty id gets a GUID. Roles are given by id or name. `secret` holds a description and
  // expiry.
  Result<WithSecret> create(const Principal& principal, Client client, Secret secret);
  // Each takes effect at once, on tokens that exist too. No client can lock itself out.
  Result<Client> edit(const Principal& principal, std::string_view tenant, std::string_view id,
                      const std::function<Status(Client&)>& change);
  Result<WithSecret> add_secret(const Principal& principal, std::string_view tenant,
                                std::string_view id, Secret secret);
  Status remove_secret(const Principal& principal, std::string_view tenant, std::string_view id,
                       std::uint64_t number);
  Status remove(const Principal& principal, std::string_view tenant, std::string_view id);

 private:
  Status check_and_put(const Principal& principal, Client& client);

  Records<Client> records_;
  const Roles& roles_;
  std::mutex mutex_;
};

// The greatest that its built-in roles give.
Right greatest_right(const Client& client);

}  // namespace weir::access
