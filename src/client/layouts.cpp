#include "client/layouts.h"

#include "base/text.h"
#include "model/type_json.h"

namespace weir::client {

Result<const Layout*> Layouts::of(const Json& stream) {
  if (const auto found = by_type_id_.find(stream["TypeId"].text()); found != by_type_id_.end())
    return &found->second;
  return add(WEIR_TRY(hub_.call_for_json(
      "GET", "~/Streams/" + link::percent_encode(stream["Id"].text()) + "/Type")));
}

Result<const Layout*> Layouts::add(const Json& type) {
  const Type definition =
      WEIR_TRY(read_type(type, [](std::string_view /*id*/) { return nullptr; }));
  WEIR_TRY(check_type(definition));
  if (key_properties(definition).empty())
    return invalid("type {} has no key", quote(definition.id));
  return &by_type_id_.try_emplace(definition.id, definition).first->second;
}

}  // namespace weir::client
