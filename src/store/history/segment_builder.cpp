#include "store/history/segment_builder.h"

#include "base/limits.h"
#include "store/commit.h"
#include "store/history/layer_merger.h"

namespace weir::store {

Status write_memtable(const Memtable& memtable, SegmentWriter& writer) {
  const KeyRange everything;
  Rows rows;
  ErasedKeys erased;
  std::vector<std::uint32_t> scratch;
  for (std::uint32_t number = 0; number < memtable.stream_limit(); ++number) {
    const StreamNumber stream{number};
    memtable.resolve(stream, everything, rows, erased, scratch);
    WEIR_TRY(writer.add_erased(stream, erased));
    WEIR_TRY(writer.add_events(stream, rows, 0, rows.size()));
  }
  return {};
}

Status write_merged(const Segments& inputs, bool includes_oldest, SegmentWriter& writer,
                    const std::stop_token& stop, const FirstKept& first_kept, Expired& expired) {
  const KeyRange everything;
  LayerMerger merger;
  merger.set_segments(inputs, false);
  StreamNumber from{};
  while (const auto stream = WEIR_TRY(merger.first_stream_from(from))) {
    const KeyView kept{first_kept ? WEIR_TRY(first_kept(*stream)) : INT64_MIN};
    merger.open(*stream, everything, Direction::kForward);
    Slice slice = WEIR_TRY(merger.next());
    if (!includes_oldest) WEIR_TRY(writer.add_erased(*stream, merger.erased()));
    for (; !slice.empty(); slice = WEIR_TRY(merger.next())) {
      if (stop.stop_requested()) return {Code::kUnavailable, "the merge was stopped"};
      const std::size_t begin =
          std::clamp(first_kept ? slice.rows->lower_bound(kept) : 0, slice.begin, slice.end);
      if (begin > slice.begin)
        expired.add({begin - slice.begin, time_at(slice.rows->key(begin - 1).word)});
      WEIR_TRY(writer.add_events(*stream, *slice.rows, begin, slice.end));
    }
    from = StreamNumber{index_of(*stream) + 1};
  }
  return {};
}

Result<std::uint64_t> replay_into(Memtable& memtable, const Log& log, const CommitRange& commits,
                                  std::size_t most_bytes) {
  const Status gap(Code::kGone, "the log lacks a commit");
  for (std::uint64_t done = commits.after;;) {
    const std::vector<LogRecord> records = WEIR_TRY(log.read(done, limits::kMiB));
    if (records.empty()) return gap;
    for (const LogRecord& record : records) {
      if (record.position.sequence != ++done) return gap;
      memtable.add(WEIR_TRY(decode_commit(record)).batch);
      if (done == commits.last || memtable.bytes() >= most_bytes) return done;
    }
  }
}

std::optional<MergePlan> plan_merge(const Segments& segments, std::uint64_t most_bytes) {
  constexpr std::size_t kFewest = 4;
  constexpr std::size_t kMost = 16;
  // Smaller segments are so cheap to rewrite that they all count as this size.
  constexpr std::uint64_t kSmallBytes = 64 * limits::kKiB;

  std::optional<MergePlan> best;
  for (std::size_t first = 0; first < segments.size(); ++first) {
    std::uint64_t total = 0;
    std::uint64_t largest = 0;
    for (std::size_t count = 1; count <= std::min(kMost, segments.size() - first); ++count) {
      const std::uint64_t bytes = std::max(segments[first + count - 1]->info().bytes, kSmallBytes);
      total += bytes;
      largest = std::max(largest, bytes);
      // Even the largest input must at least double, or it would be rewritten too often.
      const bool worthwhile = count >= kFewest && total >= 2 * largest && total <= most_bytes;
      if (worthwhile && (!best || count > best->count)) best = {first, count};
    }
  }
  return best;
}

}  // namespace weir::store
