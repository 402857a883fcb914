#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "api/call.h"
#include "base/text.h"

// How the SDS routes name, find and list types and streams.
namespace weir::api {

// Fills in an id that the body left out, or checks that it is the path's.
Status adopt_path_id(const Call& call, std::string& id);

Result<store::StreamHandle> stream_in_path(const Call& call);
Result<Key> key_in_query(const Call& call, const store::StoredStream& stream,
                         std::string_view name);
Result<KeyRange> window_in_query(const Call& call, const store::StoredStream& stream);
Result<Search> search_in_query(const Call& call);

struct Ordering {
  enum class By { kId, kName, kDescription };
  By by = By::kId;
  bool descending = false;
};
Result<Ordering> ordering_in_query(const Call& call);

// Replies with one page of `handles` in the order asked for. `definition_of(handle)` gives the
// Type or Stream, and `write(json, definition)` writes it.
template <typename Handle, typename DefinitionOf, typename Write>
Status reply_with_list(Call& call, const std::vector<Handle>& handles, DefinitionOf definition_of,
                       Write write) {
  const Ordering ordering = WEIR_TRY(ordering_in_query(call));
  std::vector<std::pair<std::string, std::size_t>> order;
  order.reserve(handles.size());
  for (const Handle& handle : handles) {
    const auto& definition = definition_of(handle);
    order.emplace_back(fold_case(ordering.by == Ordering::By::kId     ? definition.id
                                 : ordering.by == Ordering::By::kName ? definition.name
                                                                      : definition.description),
                       order.size());
  }
  const auto page = WEIR_TRY(call.page(order));
  std::ranges::partial_sort(order, order.begin() + (page.data() - order.data()) + std::ssize(page),
                            [&](auto& a, auto& b) { return ordering.descending ? b < a : a < b; });

  JsonWriter json = call.reply();
  json.begin_array();
  for (const auto& [key, index] : page) {
    write(json, definition_of(handles[index]));
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_array();
  return {};
}

}  // namespace weir::api
