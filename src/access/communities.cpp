#include "access/communities.h"

#include "base/crypto.h"
#include "base/text.h"
#include "model/id.h"

namespace weir::access {
namespace {

bool is_member(const Principal& principal, const Community& community) {
  return principal.hub_wide || community.includes(principal.tenant);
}

}  // namespace

std::vector<Community> Communities::list(const Principal& principal) const {
  std::vector<Community> communities = records_.all();
  std::erase_if(communities, [&](const Community& each) { return !is_member(principal, each); });
  std::ranges::stable_sort(communities, {}, &Community::created);
  return communities;
}

Result<Community> Communities::find(const Principal& principal, std::string_view id) const {
  const auto community = records_.find(id);
  if (community && is_member(principal, *community)) return *community;
  return error(Code::kNotFound, "tenant {} is in no community {}", quote(principal.tenant),
               quote(id));
}

Result<Principal> Communities::visit(const Principal& principal, std::string_view id,
                                     std::string_view host_tenant) const {
  const Result<Community> community = find(principal, id);
  if (!community.ok()) return Status(Code::kForbidden, std::string(community.status().message()));
  if (!community->includes(host_tenant)) {
    return error(Code::kForbidden, "tenant {} is not in community {}", quote(host_tenant),
                 quote(community->name));
  }
  if (std::ranges::count(principal.roles, community->member_role) == 0) {
    WEIR_TRY(principal.authorize(Right::kRead, principal.tenant));
  }
  Principal visitor = principal;
  visitor.visit = {community->id, community->member_role, std::string(host_tenant)};
  return visitor;
}

Result<Community> Communities::find_to_manage(const Principal& principal,
                                              std::string_view id) const {
  Community community = WEIR_TRY(find(principal, id));
  WEIR_TRY(principal.authorize(Right::kAdminister, community.tenants.front()));
  return community;
}

Result<Community> Communities::save(Community community) const {
  WEIR_TRY(check_id(community.name).with_context("Name"));
  WEIR_TRY(records_.put(community));
  return community;
}

Result<Community> Communities::create(const Principal& principal, std::string tenant,
                                      std::string name, std::string description) {
  WEIR_TRY(principal.authorize(Right::kAdminister, tenant));
  return save({random_guid(),
               std::move(name),
               std::move(description),
               random_guid(),
               clock_.now(),
               {std::move(tenant)}});
}

Result<Community> Communities::rename(const Principal& principal, std::string_view id,
                                      std::string name, std::string description) {
  const std::lock_guard lock(mutex_);
  Community community = WEIR_TRY(find_to_manage(principal, id));
  community.name = std::move(name);
  community.description = std::move(description);
  return save(std::move(community));
}

Result<Community> Communities::add_tenant(const Principal& principal, std::string_view id,
                                          const std::string& tenant) {
  const std::lock_guard lock(mutex_);
  Community community = WEIR_TRY(find_to_manage(principal, id));
  if (!community.includes(tenant)) community.tenants.push_back(tenant);
  return save(std::move(community));
}

Result<Community> Communities::remove_tenant(const Principal& principal, std::string_view id,
                                             std::string_view tenant) {
  const std::lock_guard lock(mutex_);
  Community community =
      WEIR_TRY(principal.has(Right::kAdminister, tenant) ? find(principal, id)
                                                         : find_to_manage(principal, id));
  if (same_name(community.tenants.front(), tenant)) {
    return error(Code::kConflict, "tenant {} made the community, and can only delete it",
                 quote(tenant));
  }
  if (std::erase_if(community.tenants, [&](auto& each) { return same_name(each, tenant); }) == 0) {
    return error(Code::kNotFound, "tenant {} is not in the community", quote(tenant));
  }
  return save(std::move(community));
}

Status Communities::remove(const Principal& principal, std::string_view id) {
  const std::lock_guard lock(mutex_);
  return records_.erase(WEIR_TRY(find_to_manage(principal, id)).id);
}

}  // namespace weir::access
