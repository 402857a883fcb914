#pragma once

#include <functional>
#include <mutex>

#include "access/records.h"
#include "base/clock.h"
#include "model/principal.h"

namespace weir::access {

// Groups of tenants that share streams. A stream is shared by giving the community's member role
// the right to read it. Safe to call from any thread.
class Communities {
 public:
  Communities(store::SystemLog& system, const Clock& clock) : records_(system), clock_(clock) {}

  // Those that the principal's tenant is in.
  std::vector<Community> list(const Principal& principal) const;
  Result<Community> find(const Principal& principal, std::string_view id) const;

  // The principal as it acts through the community in `host_tenant`. Both tenants must be in it,
  // and the principal must be a reader or hold the member role.
  Result<Principal> visit(const Principal& principal, std::string_view id,
                          std::string_view host_tenant) const;

  Result<Community> create(const Principal& principal, std::string tenant, std::string name,
                           std::string description);
  // These are for the administrators of the tenant that made it, but a tenant may also remove
  // itself.
  Result<Community> rename(const Principal& principal, std::string_view id, std::string name,
                           std::string description);
  Result<Community> add_tenant(const Principal& principal, std::string_view id,
                               const std::string& tenant);
  Result<Community> remove_tenant(const Principal& principal, std::string_view id,
                                  std::string_view tenant);
  Status remove(const Principal& principal, std::string_view id);

 private:
  Result<Community> find_to_manage(const Principal& principal, std::string_view id) const;
  Result<Community> save(Community community) const;

  Records<Community> records_;
  const Clock& clock_;
  std::mutex mutex_;
};

}  // namespace weir::access
