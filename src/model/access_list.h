#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "model/principal.h"

namespace weir {

// The bits and the other numbers here are those of SDS, and part of the file formats.
enum class Permission : std::uint8_t {
  kRead = 1,
  kWrite = 2,
  kDelete = 4,
  kManageAccess = 8,
  kShare = 16
};
using Permissions = std::uint8_t;
inline constexpr Permissions kAllPermissions = 31;
constexpr Permissions bit_of(Permission permission) { return static_cast<Permissions>(permission); }

struct Trustee {
  enum class Kind : std::uint8_t { kUser = 1, kClient = 2, kRole = 3 };

  Kind kind = Kind::kClient;
  std::string id;
  std::string tenant;  // Only shown: ids are unique across the hub.

  auto operator<=>(const Trustee&) const = default;
};

struct AccessEntry {
  Trustee trustee;
  bool denies = false;
  Permissions permissions = 0;

  auto operator<=>(const AccessEntry&) const = default;
};

// Who may do what with one type, stream or view. Its owner and the tenant's administrators may do
// everything. For anyone else, an entry that denies beats those that allow.
struct AccessList {
  Trustee owner;
  // An owner that only created the object stops counting when it stops being a writer.
  bool owner_was_chosen = false;
  std::vector<AccessEntry> entries;

  auto operator<=>(const AccessList&) const = default;
};

// Equal lists share one object, so a million streams cost a pointer each. Never null.
using AccessPtr = std::shared_ptr<const AccessList>;
AccessPtr intern(AccessList list);

// The role that stands for a right, in every tenant.
struct BuiltInRole {
  Right right;
  std::string_view id;
  std::string_view name;
  std::string_view description;
};
extern const std::array<BuiltInRole, 3> kBuiltInRoles;

// Readers read, and writers also write and delete.
const AccessPtr& standard_access();

// What one principal may do in one tenant. It remembers its last answer, since neighbouring streams
// mostly share a list. The principal outlives it. For one thread at a time.
class Permits {
 public:
  Permits(const Principal& principal, std::string_view tenant)
      : principal_(&principal),
        may_enter_(principal.has(Right::kEnter, tenant)),
        has_all_(principal.has(Right::kAdminister, tenant)) {}

  const Principal& principal() const { return *principal_; }

  Permissions on(const AccessPtr& list) const {
    if (has_all_) return kAllPermissions;
    if (list != last_list_) {
      last_permissions_ = work_out(*list);
      last_list_ = list;
    }
    return last_permissions_;
  }
  bool allow(Permission wanted, const AccessPtr& list) const {
    return (on(list) & bit_of(wanted)) != 0;
  }

  // kForbidden, naming the object as in "stream 'a'".
  Status require(Permission wanted, const AccessPtr& list, std::string_view kind,
                 std::string_view id) const {
    return allow(wanted, list) ? Status() : refusal(wanted, kind, id);
  }
  Status refusal(Permission wanted, std::string_view kind, std::string_view id) const;

 private:
  Permissions work_out(const AccessList& list) const;
  bool is(const Trustee& trustee) const;

  const Principal* principal_;
  bool may_enter_;
  bool has_all_;
  mutable AccessPtr last_list_;
  mutable Permissions last_permissions_ = 0;
};

}  // namespace weir
