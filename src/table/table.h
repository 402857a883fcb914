#pragma once

#include <atomic>
#include <mutex>

#include "feed/cursor.h"
#include "table/merger.h"
#include "table/message_reader.h"
#include "table/rejections.h"

namespace weir::table {

struct TableStatus {
  std::string name;
  Condition condition;
  std::uint64_t rows = 0;
  std::uint64_t rejected = 0;
  // These count from when the table was last started.
  std::uint64_t messages = 0;
  std::uint64_t late = 0;
  std::uint64_t evicted = 0;
  std::uint64_t adjusted_times = 0;
  // Rows and values that did not fit when its columns changed.
  std::uint64_t dropped = 0;
};

// A live table. Its rows are a stream, and those in memory follow that stream's changes in the
// log, whoever makes them. Safe to call from any thread.
class Table {
 public:
  // Touches nothing until it is used.
  Table(TablePlan plan, store::Namespace& space, store::SystemLog& system, const Clock& clock);

  const TablePlan& plan() const { return plan_; }
  const RowType& row_type() const { return row_type_; }
  store::Namespace& space() const { return space_; }
  const Clock& clock() const { return clock_; }
  Rejections& rejections() { return rejections_; }

  // By the rights on its stream.
  Status authorize(const Principal& principal, Permission need) const;
  // Returns once the message's rows are synced and readable.
  Status post(const Principal& principal, const Message& message);
  // As for a RowSet. It counts as a look at the table.
  Result<RowChanges> read(const Principal& principal, std::uint64_t version = 0);
  // `subscription` is its condition while nothing else is wrong.
  TableStatus status(const Condition& subscription = {State::kOk});

  // For the table's subscription. Rises with each call.
  Time next_arrival();
  // All or none. kConflict if the table is full.
  Status apply(const Records& records, std::size_t messages);
  // Removes the rows whose one id is not among these.
  Status keep_only(const std::set<std::string>& ids);
  // Brings the rows into memory, and frees them until they are next used.
  Status load();
  void unload();
  void note_look() { last_look_ = std::chrono::steady_clock::now(); }
  std::chrono::steady_clock::time_point last_look() const { return last_look_; }

  // From its return on, the table leaves its stream alone, and fails with kStale.
  void retire();

 private:
  struct Waiting {
    const Records* records;
    std::optional<Status> outcome;
  };
  struct Workspace {
    MessageReader reader;
    Records records;
  };

  Status catch_up();
  Status reload();
  void apply_if_alone(std::uint64_t rows_before);
  Status commit(std::span<const Records* const> batches);
  Status try_commit(std::span<const Records* const> batches);
  Status remove(const std::vector<Key>& keys, StreamNumber stream);

  const TablePlan plan_;
  const RowType row_type_;
  store::Namespace& space_;
  const Clock& clock_;
  const feed::Selection selection_;
  Rejections rejections_;
  std::atomic<std::chrono::steady_clock::time_point> last_look_;

  std::mutex queue_mutex_;
  std::vector<Waiting*> waiting_;
  std::vector<std::unique_ptr<Workspace>> spare_workspaces_;
  Time last_arrival_;

  // Held from merging to applying, so that each merge sees the one before. Readers never take it.
  std::mutex write_mutex_;
  Merger merger_;
  Batch written_;

  std::mutex state_mutex_;
  RowSet rows_;
  store::StreamHandle stream_;  // Null while the rows are not in memory.
  feed::Mark mark_;
  TableStatus figures_;
  Status fault_;
  bool is_retired_ = false;
};

}  // namespace weir::table
