#include "store/history/limits.h"

namespace weir::store {

std::uint64_t bytes_of(const Segments& segments) {
  std::uint64_t bytes = 0;
  for (const auto& segment : segments) bytes += segment->info().bytes;
  return bytes;
}

std::optional<Expiry> Limiter::plan(const Segments& segments, const HistoryLimits& limits,
                                    Time now) const {
  if (limits.age && now - *limits.age - aged_to_ >= limits.step()) {
    Expiry expiry{segments.size(), now - *limits.age};
    while (expiry.segments > 0 &&
           segments[expiry.segments - 1]->info().lowest_word >= ticks_of(expiry.before))
      --expiry.segments;
    if (expiry.segments > 0) return expiry;
  }
  Expiry expiry{0, kMaxTime};
  std::uint64_t bytes = bytes_of(segments);
  bool frees_any = false;
  // The newest always stays, even if it is larger than the limit.
  for (; bytes > limits.bytes.value_or(UINT64_MAX) && expiry.segments + 1 < segments.size();
       ++expiry.segments) {
    const SegmentInfo& oldest = segments[expiry.segments]->info();
    if (oldest.number == remainder_) continue;
    bytes -= oldest.bytes;
    frees_any = true;
  }
  return frees_any ? std::optional(expiry) : std::nullopt;
}

void Limiter::note_done(const Expiry& expiry, std::uint64_t remainder) {
  if (expiry.before == kMaxTime) {
    remainder_ = remainder;
  } else {
    aged_to_ = expiry.before;
  }
}

}  // namespace weir::store
