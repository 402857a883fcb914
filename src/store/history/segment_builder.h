#pragma once

#include <optional>
#include <stop_token>

#include "store/history/limits.h"
#include "store/history/memtable.h"
#include "store/history/segment.h"
#include "store/history/segment_writer.h"
#include "store/log/log.h"

// What goes into a new segment: a flushed memtable, several segments merged, or a stretch of the
// log.
namespace weir::store {

Status write_memtable(const Memtable& memtable, SegmentWriter& writer);

// Gives the word of the key below which a stream's events are dropped.
using FirstKept = std::function<Result<std::int64_t>(StreamNumber)>;

// `inputs` are neighbours in age. If they include the oldest segment, there is nothing left for
// their removals to hide, and those are dropped. Only then may there be a `first_kept`, whose
// work is added to `expired`. Fails with kUnavailable on `stop`.
Status write_merged(const Segments& inputs, bool includes_oldest, SegmentWriter& writer,
                    const std::stop_token& stop, const FirstKept& first_kept, Expired& expired);

// Adds the commits after `commits.after` to `memtable`, until it holds `most_bytes` or has them
// all, and returns the sequence of the last. kGone if the log lacks one.
Result<std::uint64_t> replay_into(Memtable& memtable, const Log& log, const CommitRange& commits,
                                  std::size_t most_bytes);

struct MergePlan {
  std::size_t first = 0;
  std::size_t count = 0;
};

// Picks neighbours of similar size that total at most `most_bytes`. Each event is then rewritten,
// and each read looks into, a number of segments that grows with the logarithm of the history.
std::optional<MergePlan> plan_merge(const Segments& segments, std::uint64_t most_bytes);

}  // namespace weir::store
