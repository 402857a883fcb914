#pragma once

#include "query/window.h"

namespace weir::query {

// Thins a window out for a plot. Of each of `intervals` equal intervals it keeps the first and
// last event, and those with the lowest and highest value of each property in `sample_by`. An
// event on an edge belongs to the later interval. Events outside the window's ends are all kept.
Status read_sampled(Source& source, WindowOptions options, std::size_t intervals,
                    std::span<const std::string_view> sample_by, const Sink& sink);

}  // namespace weir::query
