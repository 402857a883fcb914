#include "api/sds/definitions.h"

#include <array>

namespace weir::api {

Status adopt_path_id(const Call& call, std::string& id) {
  const std::string& in_path = call.arguments[0];
  if (id.empty()) id = in_path;
  if (same_name(id, in_path)) return {};
  return invalid("Id: {} is not the id in the address, {}", quote(id), quote(in_path));
}

Result<store::StreamHandle> stream_in_path(const Call& call, Permission need) {
  return WEIR_TRY(call.space->catalog(call.principal))->get_stream(call.arguments[0], need);
}

Result<Key> key_in_query(const Call& call, const Layout& layout, std::string_view name) {
  const auto text = call.query.get(name);
  if (!text) return invalid("a window needs both startIndex and endIndex, and {} is missing", name);
  return layout.key().parse(*text).with_context(name);
}

Result<KeyRange> window_in_query(const Call& call, const Layout& layout) {
  KeyRange window;
  window.first = WEIR_TRY(key_in_query(call, layout, "startIndex"));
  window.last = WEIR_TRY(key_in_query(call, layout, "endIndex"));
  if (KeyView(window.first) > window.last) return invalid("startIndex is after endIndex");
  return window;
}

}  // namespace weir::api
