#include "model/principal.h"

#include <array>

#include "base/text.h"

namespace weir {

const Principal& Principal::hub() {
  static const Principal principal{"weir", std::string(kDefaultTenant), Right::kAdminister, true};
  return principal;
}

Status Principal::authorize(Right right, std::optional<std::string_view> in_tenant) const {
  const bool in_scope = hub_wide || (in_tenant && same_name(tenant, *in_tenant));
  if (in_scope && right <= greatest_right) return {};
  constexpr std::array kVerbs{"read", "write to", "administer"};
  return error(Code::kForbidden, "client {} may not {} {}", quote(client_id),
               kVerbs.at(static_cast<std::size_t>(right)),
               in_tenant ? "tenant " + quote(*in_tenant) : "the hub");
}

}  // namespace weir
