#pragma once

#include "query/window.h"

namespace weir::query {

inline constexpr std::size_t kMostJoinedStreams = 1000;

enum class JoinMode { kInner, kOuter, kInterpolated, kMergeLeft, kMergeRight };

constexpr bool is_merge(JoinMode mode) { return mode >= JoinMode::kMergeLeft; }

struct JoinedStream {
  Source source;
  WindowOptions window;
};

// Takes the events at one key: a slice of one row or none for each stream, or for a merge only
// the one that wins.
using JoinSink = std::function<Status(std::span<const Slice>)>;

// Goes through the windows of streams of one type together, in key order, for at most `count`
// results.
Status read_join(std::span<JoinedStream> streams, JoinMode mode, std::size_t count,
                 const JoinSink& sink);

}  // namespace weir::query
