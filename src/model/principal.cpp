#include "model/principal.h"

#include <array>

#include "base/text.h"

namespace weir {

const Principal& Principal::hub() {
  static const Principal principal{"weir", std::string(kDefaultTenant), Right::kAdminister, true};
  return principal;
}

bool Principal::has(Right right, std::optional<std::string_view> in_tenant) const {
  if (visit)
    return right == Right::kEnter && in_tenant && same_name(visit->host_tenant, *in_tenant);
  return right <= greatest_right && (hub_wide || (in_tenant && same_name(tenant, *in_tenant)));
}

Status Principal::authorize(Right right, std::optional<std::string_view> in_tenant) const {
  if (has(right, in_tenant)) return {};
  constexpr std::array kVerbs{"use", "read", "write to", "administer"};
  return error(Code::kForbidden, "client {} may not {} {}", quote(client_id),
               kVerbs.at(static_cast<std::size_t>(right)),
               in_tenant ? "tenant " + quote(*in_tenant) : "the hub");
}

}  // namespace weir
