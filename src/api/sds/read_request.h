#pragma once

#include <optional>

#include "api/call.h"
#include "query/window.h"

// The parameters that the SDS reads share.
namespace weir::api {

inline constexpr auto kBoundaryNames =
    std::to_array<std::string_view>({"Exact", "Inside", "Outside", "ExactOrCalculated"});

struct FoundView {
  StreamView view;
  store::TypeHandle source;
  store::TypeHandle target;
};
Result<FoundView> find_view(const Call& call, std::string_view id);

// The stream in the path, through ?streamViewId= and in the units that a POST's body asks for.
Result<query::Source> source_in_request(Call& call);

// An index into `names`, given as that number or as the name in any letter case.
Result<std::size_t> choice_in_query(const Call& call, std::string_view name,
                                    std::span<const std::string_view> names,
                                    std::size_t otherwise = 0);
// A count of indexes or intervals. It must be given unless there is an `otherwise`.
Result<std::size_t> steps_in_query(const Call& call, std::string_view name,
                                   std::optional<std::size_t> otherwise = {});

// Empty text is no filter.
Result<std::optional<EventFilter>> parse_filter(std::string_view text, const query::Source& source);
Result<std::optional<EventFilter>> filter_in_query(const Call& call, const query::Source& source);
// Makes the stream seem to hold only the events that ?filter= lets pass.
Status narrow_by_query(const Call& call, query::Source& source);

// `name` is that of one end's boundary; ?boundaryType= stands in for it.
Result<query::Boundary> boundary_in_query(const Call& call, std::string_view name);
// Both ends with their boundaries, and the filter.
Result<query::WindowOptions> window_options_in_query(const Call& call, const query::Source& source);

// Fails if the query has a parameter that shapes some read, and that is not among those `taken`
// by the one called `read`. Ignoring it would change the result.
Status refuse_others(const Call& call, std::string_view read,
                     std::initializer_list<std::string_view> taken);

}  // namespace weir::api
