#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace weir {

// What a client is in its tenant. Each includes those before it. kEnter alone leaves it with what
// access lists give it by name.
enum class Right { kEnter, kRead, kWrite, kAdminister };

// Who is asking. Every read and write of the store takes one.
struct Principal {
  std::string client_id;
  std::string tenant;
  Right greatest_right = Right::kRead;
  // Whether the right holds in every tenant rather than only the principal's own.
  bool hub_wide = false;
  // The ids of its roles, other than the built-in one that `greatest_right` stands for.
  std::vector<std::string> roles;

  // Set while it acts as a member of a community, in a tenant that is one too. It can then read the
  // streams that are shared with the community, and nothing else.
  struct Visit {
    std::string community;
    std::string member_role;
    std::string host_tenant;
  };
  std::optional<Visit> visit;

  // The hub's own sources and jobs, which an administrator configured.
  static const Principal& hub();

  // Without a tenant, these ask about the hub as a whole.
  bool has(Right right, std::optional<std::string_view> in_tenant) const;
  // Succeeds, or fails with kForbidden.
  Status authorize(Right right, std::optional<std::string_view> in_tenant) const;
};

inline constexpr std::string_view kDefaultTenant = "default";
inline constexpr std::string_view kDefaultNamespace = "default";

}  // namespace weir
