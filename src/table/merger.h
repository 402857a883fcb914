#pragma once

#include "table/id_streams.h"

namespace weir::table {

// Works out what records do to a table: whole rows to write, and old ones to drop. For one thread
// at a time.
class Merger {
 public:
  struct Outcome {
    store::WriteRequest request;
    // Records from before the window, and times that fell into a change of the clocks.
    std::uint64_t late = 0;
    std::uint64_t adjusted_times = 0;
  };

  // All three outlive it. Without a namespace, it writes no stream for each id.
  Merger(const TablePlan& plan, const RowType& row_type, store::Namespace* space);

  // kConflict if the table is full and is to refuse.
  Result<Outcome> merge(std::span<const Records* const> batches, const RowSet& current,
                        StreamNumber stream, Time now);
  // Call it after each merge, whatever became of it.
  void end_request(bool was_written);

 private:
  struct Pass;

  Status add_record(const Records& records, std::size_t record, Pass& pass);
  Status encode_key(const Records& records, std::size_t record, Time time, Key& key);
  Result<Time> own_time(const Records& records, std::size_t record, const RowSet& current);
  Result<Time> free_arrival(const Records& records, std::size_t record, Time arrival, Pass& pass);
  void fill_row(const Records& records, std::size_t record, Time time, Pass& pass);
  Time window_start(const Pass& pass) const;
  Status drop_and_count(Pass& pass, StreamNumber stream, store::WriteRequest& request) const;

  const TablePlan& plan_;
  const RowType& row_type_;
  std::optional<IdStreams> streams_;
  // For each id, the latest time that it gave in an hour that comes twice.
  KeyMap<Time> doubled_;
  KeyMap<Time> doubled_in_request_;
  Time last_stream_time_;
  KeyParts parts_;
  Key key_;
  Key id_;
};

}  // namespace weir::table
