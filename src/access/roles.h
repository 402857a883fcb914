#pragma once

#include <mutex>

#include "access/records.h"
#include "model/access_list.h"

namespace weir::access {

// A tenant's roles: the built-in ones, its own, and the member role of each community that it is
// in. Its own give nothing until an access list names them. Safe to call from any thread.
class Roles {
 public:
  explicit Roles(store::SystemLog& system) : records_(system), communities_(system) {}

  Result<std::vector<Role>> list(const Principal& principal, std::string_view tenant) const;
  Result<Role> find(const Principal& principal, std::string_view tenant,
                    std::string_view id_or_name) const;

  // With an empty id, creates one.
  Result<Role> put(const Principal& principal, Role role);
  Status remove(const Principal& principal, std::string_view tenant, std::string_view id_or_name);

 private:
  Records<Role> records_;
  Records<Community> communities_;
  std::mutex mutex_;
};

}  // namespace weir::access
