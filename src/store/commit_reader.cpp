#include "store/commit_reader.h"

#include <algorithm>

#include "base/limits.h"

namespace weir::store {

Result<CommitReader::Step> CommitReader::read(std::uint64_t sequence, const StreamSpan& wanted) {
  constexpr std::size_t kReadAheadBytes = 48 * limits::kKiB;
  if (auto cached = cache_->find(sequence)) return Step{cached->position, cached};

  if (records_.empty() || sequence < records_from_ ||
      sequence > records_.back().position.sequence) {
    records_ = WEIR_TRY(log_->read(sequence - 1, kReadAheadBytes));
    records_from_ = sequence;
  }
  const auto record = std::ranges::lower_bound(
      records_, sequence, {}, [](const LogRecord& each) { return each.position.sequence; });
  if (record == records_.end() || record->position.sequence > sequence) {
    const std::uint64_t last_lost = record == records_.end()
                                        ? end_.sequence
                                        : std::min(end_.sequence, record->position.sequence - 1);
    return Step{WEIR_TRY(log_->position_of(last_lost)), nullptr, last_lost - sequence + 1};
  }
  if (!streams_of(*record).overlaps(wanted)) return Step{record->position};

  auto commit = std::make_shared<Commit>(WEIR_TRY(decode_commit(*record)));
  // Readers take definitions from the catalog.
  std::string().swap(commit->definitions);
  std::string().swap(commit->previous_definitions);
  cache_->insert(sequence, commit, commit->batch.bytes());
  return Step{commit->position, commit};
}

}  // namespace weir::store
