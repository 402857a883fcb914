#pragma once

#include <functional>

#include "feed/selection.h"
#include "store/namespace.h"

namespace weir::feed {

// A consumer's place in a log: it has had everything before `commit`, and the first `rows_done`
// rows of that one. Marks compare in commit order.
struct Mark {
  static constexpr std::uint32_t kAllRows = UINT32_MAX;

  store::Position commit;
  std::uint32_t rows_done = kAllRows;

  std::uint64_t last_whole_commit() const {
    return commit.sequence - (rows_done == kAllRows ? 0 : 1);
  }
  auto operator<=>(const Mark&) const = default;
};

void put_mark(Buffer& out, const Mark& mark);
Mark read_mark(ByteReader& reader);

// A change to a selected stream, or what is left of one.
struct Update {
  const store::Commit& commit;
  const store::StoredStream& stream;
  Operation operation;
  const Rows& rows;
  std::uint32_t begin;
  std::uint32_t end;
  // That of row `begin` among all the commit's rows. With the position, it names the row for ever.
  std::uint32_t ordinal;
  const store::StreamHandle& handle;  // Of `stream`, for a consumer that keeps it.
};

// Returns how many of the rows it took; fewer than all stops the read. It takes both rows of a
// RemoveWindow or neither. It runs under a view of the catalog, so it must not block.
using Consumer = std::function<std::uint32_t(const Update&)>;

struct ReadOutcome {
  // Where the next read goes on.
  Mark mark;
  bool caught_up = false;
  // If the read stopped because the next commits are damaged: how many, and the mark past them.
  std::uint64_t lost_commits = 0;
  Mark past_loss;
};

// Gives `consumer` the selected changes after `from` that `principal` may now read, in commit
// order, until it stops or the log ends. It never passes over a gap: kGone if the next commit has
// been trimmed, or if `from` is not in the log because the log has lost its end or been restored
// since.
Result<ReadOutcome> read_changes(const store::Namespace& space, const Principal& principal,
                                 const Selection& selection, const Mark& from,
                                 const Consumer& consumer);

// The mark from which only later changes are read.
Result<Mark> mark_now(const store::Namespace& space, const Principal& principal);

}  // namespace weir::feed
