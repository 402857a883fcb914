#include "access/roles.h"

#include <ranges>

#include "base/crypto.h"
#include "base/text.h"
#include "model/id.h"

namespace weir::access {

Result<std::vector<Role>> Roles::list(const Principal& principal, std::string_view tenant) const {
  WEIR_TRY(principal.authorize(Right::kEnter, tenant));
  std::vector<Role> roles = records_.all();
  std::erase_if(roles, [&](const Role& role) { return !same_name(role.tenant, tenant); });
  for (const BuiltInRole& role : kBuiltInRoles | std::views::reverse) {
    roles.insert(roles.begin(), {std::string(role.id), std::string(tenant), std::string(role.name),
                                 std::string(role.description)});
  }
  for (const Community& community : communities_.all()) {
    if (!community.includes(tenant)) continue;
    roles.push_back({community.member_role, std::string(tenant), community.name + " member",
                     "Reads what is shared with the community", community.id});
  }
  return roles;
}

Result<Role> Roles::find(const Principal& principal, std::string_view tenant,
                         std::string_view id_or_name) const {
  for (const Role& role : WEIR_TRY(list(principal, tenant))) {
    // Another tenant chose a community's name, so it must not pass for one of this tenant's roles.
    if (same_name(role.id, id_or_name) ||
        (role.community.empty() && same_name(role.name, id_or_name)))
      return role;
  }
  return error(Code::kNotFound,
               "tenant {} has no role {}; every tenant has reader, writer and administrator",
               quote(tenant), quote(id_or_name));
}

Result<Role> Roles::put(const Principal& principal, Role role) {
  WEIR_TRY(principal.authorize(Right::kAdminister, role.tenant));
  WEIR_TRY(check_id(role.name).with_context("Name"));
  const std::lock_guard lock(mutex_);
  if (role.id.empty()) {
    role.id = random_guid();
  } else {
    role.id = WEIR_TRY(find(principal, role.tenant, role.id)).id;
    if (!records_.find(role.id))
      return invalid("a built-in role, or a community's, cannot be changed");
  }
  if (const auto namesake = find(principal, role.tenant, role.name);
      namesake.ok() && namesake->id != role.id) {
    return error(Code::kConflict, "there is a role called {} already", quote(role.name));
  }
  WEIR_TRY(records_.put(role));
  return role;
}

Status Roles::remove(const Principal& principal, std::string_view tenant,
                     std::string_view id_or_name) {
  WEIR_TRY(principal.authorize(Right::kAdminister, tenant));
  const std::lock_guard lock(mutex_);
  const Role role = WEIR_TRY(find(principal, tenant, id_or_name));
  if (!records_.find(role.id))
    return invalid("a built-in role, or a community's, cannot be deleted");
  return records_.erase(role.id);
}

}  // namespace weir::access
