#include "model/access_list.h"

#include <bit>
#include <map>
#include <mutex>

#include "base/text.h"

namespace weir {

const std::array<BuiltInRole, 3> kBuiltInRoles{{
    {Right::kRead, "00000000-0000-0000-0000-000000000001", "reader", "Reads and follows streams"},
    {Right::kWrite, "00000000-0000-0000-0000-000000000002", "writer",
     "Also creates, writes and deletes them"},
    {Right::kAdminister, "00000000-0000-0000-0000-000000000003", "administrator",
     "May do everything in the tenant"},
}};

AccessPtr intern(AccessList list) {
  static std::mutex mutex;
  static std::map<AccessList, std::weak_ptr<const AccessList>> known;
  static std::size_t sweep_at = 0;
  const std::lock_guard lock(mutex);
  if (known.size() >= sweep_at) {
    std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
    sweep_at = 2 * known.size() + 64;
  }
  std::weak_ptr<const AccessList>& slot = known[list];
  AccessPtr shared = slot.lock();
  if (!shared) slot = shared = std::make_shared<const AccessList>(std::move(list));
  return shared;
}

const AccessPtr& standard_access() {
  static const AccessPtr standard = [] {
    using enum Permission;
    constexpr std::array<Permissions, 3> kGranted{
        bit_of(kRead), bit_of(kRead) | bit_of(kWrite) | bit_of(kDelete), kAllPermissions};
    AccessList list;
    for (std::size_t i = 0; i < kBuiltInRoles.size(); ++i) {
      list.entries.push_back(
          {{Trustee::Kind::kRole, std::string(kBuiltInRoles[i].id)}, false, kGranted[i]});
    }
    return intern(std::move(list));
  }();
  return standard;
}

bool Permits::is(const Trustee& trustee) const {
  if (principal_->visit)
    return trustee.kind == Trustee::Kind::kRole && trustee.id == principal_->visit->member_role;
  if (trustee.kind == Trustee::Kind::kClient) return trustee.id == principal_->client_id;
  if (trustee.kind != Trustee::Kind::kRole) return false;
  const auto* built_in = std::ranges::find(kBuiltInRoles, trustee.id, &BuiltInRole::id);
  if (built_in != kBuiltInRoles.end()) return built_in->right == principal_->greatest_right;
  return std::ranges::find(principal_->roles, trustee.id) != principal_->roles.end();
}

Permissions Permits::work_out(const AccessList& list) const {
  if (!may_enter_) return 0;
  const bool is_visitor = principal_->visit.has_value();
  if (!is_visitor && is(list.owner) &&
      (list.owner_was_chosen || principal_->greatest_right >= Right::kWrite)) {
    return kAllPermissions;
  }
  Permissions allowed = 0;
  Permissions denied = 0;
  for (const AccessEntry& entry : list.entries) {
    const bool names_client =
        entry.trustee.kind == Trustee::Kind::kClient && entry.trustee.id == principal_->client_id;
    if (is(entry.trustee) || (entry.denies && names_client))
      (entry.denies ? denied : allowed) |= entry.permissions;
  }
  return allowed & ~denied & (is_visitor ? bit_of(Permission::kRead) : kAllPermissions);
}

Status Permits::refusal(Permission wanted, std::string_view kind, std::string_view id) const {
  constexpr std::array kVerbs{"read", "write", "delete", "manage access to", "share"};
  return error(Code::kForbidden, "client {} may not {} {} {}{}", quote(principal_->client_id),
               kVerbs.at(std::countr_zero(bit_of(wanted))), kind, quote(id),
               principal_->visit ? " through this community" : "");
}

}  // namespace weir
