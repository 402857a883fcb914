#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

namespace weir {

// Each right includes those before it.
enum class Right { kRead, kWrite, kAdminister };

// Who is asking. Every read and write of the store takes one.
struct Principal {
  std::string client_id;
  std::string tenant;
  Right greatest_right = Right::kRead;
  // Whether the right holds in every tenant rather than only the principal's own.
  bool hub_wide = false;

  // The hub's own sources and jobs, which an administrator configured.
  static const Principal& hub();

  // Succeeds, or fails with kForbidden. Without a tenant, asks about the hub as a whole.
  Status authorize(Right right, std::optional<std::string_view> in_tenant) const;
};

inline constexpr std::string_view kDefaultTenant = "default";
inline constexpr std::string_view kDefaultNamespace = "default";

}  // namespace weir
