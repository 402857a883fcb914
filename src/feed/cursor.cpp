#include "feed/cursor.h"

namespace weir::feed {
namespace {

// Returns the rows done afterwards.
std::uint32_t offer_commit(const store::Commit& commit, std::uint32_t rows_done,
                           const store::CatalogView& catalog, const Selection::Resolved& selected,
                           const Consumer& consumer) {
  std::uint32_t next_ordinal = 0;
  for (const Change& change : commit.batch.changes) {
    const std::uint32_t ordinal = std::max(next_ordinal, rows_done);
    next_ordinal += change.count;
    if (ordinal >= next_ordinal || !selected.includes(change.stream, commit)) continue;
    const store::StreamHandle& stream = catalog.unchecked().stream(change.stream);
    if (!stream || !catalog.permits().allow(Permission::kRead, stream->access)) continue;

    const std::uint32_t left = next_ordinal - ordinal;
    const std::uint32_t taken =
        consumer({commit, *stream, change.operation, commit.batch.rows_of(change),
                  change.end() - left, change.end(), ordinal, stream});
    if (taken < left) return ordinal + taken;
  }
  return Mark::kAllRows;
}

Status no_longer_kept() { return {Code::kGone, "the changes after it are no longer kept"}; }

}  // namespace

void put_mark(Buffer& out, const Mark& mark) {
  store::put_position(out, mark.commit);
  put_varint(out, mark.rows_done);
}

Mark read_mark(ByteReader& reader) {
  return {store::read_position(reader), reader.up_to(UINT32_MAX)};
}

Result<Mark> mark_now(const store::Namespace& space, const Principal& principal) {
  return Mark{WEIR_TRY(space.commits(principal)).end()};
}

Result<ReadOutcome> read_changes(const store::Namespace& space, const Principal& principal,
                                 const Selection& selection, const Mark& from,
                                 const Consumer& consumer) {
  store::CommitReader commits = WEIR_TRY(space.commits(principal));
  const auto surviving = commits.surviving(from.commit);
  if (!surviving && from.commit.log_id == commits.end().log_id) return no_longer_kept();
  if (surviving != from.commit) {
    return Status(Code::kGone, "it is from before the hub's data was restored or damaged");
  }
  // After the reader is made, so that the catalog knows every stream that it can meet.
  const auto selected = selection.resolve(WEIR_TRY(space.catalog(principal)).unchecked());

  Mark mark = from;
  for (;;) {
    const std::uint64_t sequence = mark.last_whole_commit() + 1;
    if (sequence > commits.end().sequence) return ReadOutcome{mark, true};

    const auto step = commits.read(sequence, selected->span());
    if (step.status().code() == Code::kGone) return no_longer_kept();
    WEIR_TRY(step.status());
    if (step->lost > 0) return ReadOutcome{mark, false, step->lost, {step->position}};

    const std::uint32_t rows_done = mark.rows_done == Mark::kAllRows ? 0 : mark.rows_done;
    mark = {step->position};
    if (!step->commit) continue;
    const store::CatalogView catalog = WEIR_TRY(space.catalog(principal));
    mark.rows_done = offer_commit(*step->commit, rows_done, catalog, *selected, consumer);
    if (mark.rows_done != Mark::kAllRows) return ReadOutcome{mark};
  }
}

}  // namespace weir::feed
