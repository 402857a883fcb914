#include "api/sds/definitions.h"

#include <array>

namespace weir::api {

Status adopt_path_id(const Call& call, std::string& id) {
  const std::string& in_path = call.arguments[0];
  if (id.empty()) id = in_path;
  if (same_name(id, in_path)) return {};
  return invalid("Id: {} is not the id in the address, {}", quote(id), quote(in_path));
}

Result<store::StreamHandle> stream_in_path(const Call& call) {
  return WEIR_TRY(call.space->catalog(call.principal))->get_stream(call.arguments[0]);
}

Result<Key> key_in_query(const Call& call, const store::StoredStream& stream,
                         std::string_view name) {
  const auto text = call.query.get(name);
  if (!text) return invalid("a window needs both startIndex and endIndex, and {} is missing", name);
  return stream.layout().key().parse(*text).with_context(name);
}

Result<KeyRange> window_in_query(const Call& call, const store::StoredStream& stream) {
  KeyRange window{WEIR_TRY(key_in_query(call, stream, "startIndex")),
                  WEIR_TRY(key_in_query(call, stream, "endIndex"))};
  if (KeyView(window.first) > window.last) return invalid("startIndex is after endIndex");
  return window;
}

Result<Search> search_in_query(const Call& call) {
  WEIR_TRY(call.refuse_parameters({"filter"}));
  return Search::parse(call.query.get("query").value_or(""));
}

Result<Ordering> ordering_in_query(const Call& call) {
  constexpr std::array<std::string_view, 3> kFields{"id", "name", "description"};
  const std::string_view text = trim(call.query.get("orderby").value_or("id"));
  const std::string_view name = text.substr(0, text.find(' '));
  const std::string_view direction = trim(text.substr(name.size()));
  const auto* field =
      std::ranges::find_if(kFields, [&](auto known) { return same_word(known, name); });
  const bool descending = same_word(direction, "desc");
  if (field == kFields.end() || !(descending || direction.empty() || same_word(direction, "asc"))) {
    return invalid("orderby: {} is not one of {}, with asc or desc after it", quote(text),
                   join(kFields, ", "));
  }
  return Ordering{static_cast<Ordering::By>(field - kFields.begin()), descending};
}

}  // namespace weir::api
