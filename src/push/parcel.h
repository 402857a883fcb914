#pragma once

#include <string>
#include <vector>

#include "feed/cursor.h"

namespace weir::push {

// The numbers are part of the file formats.
enum class Provenance : std::uint8_t {
  kLog = 0,
  kFirstValue = 1,
  kWindow = 2,  // History that is sent again.
  kSample = 3,
};

// What the records of one commit, or of one reading of history, have in common.
struct Stamp {
  // For records that are not from the log: the last commit that the job had taken.
  store::Position position;
  // That of the commit. For other records, one that the job never uses twice.
  Time time;
  Provenance provenance = Provenance::kLog;
  std::uint32_t job = 0;  // Keeps the ids of two jobs' own records apart.
  std::string route;      // As in store::Origin.

  bool operator==(const Stamp&) const = default;
};

// One event or removal. A RemoveWindow has its end in the next row.
struct Record {
  std::uint32_t stream = 0;  // These three are indexes into the parcel.
  std::uint32_t stamp = 0;
  std::uint32_t block = 0;
  std::uint32_t row = 0;
  std::uint32_t ordinal = 0;  // Unique within the stamp.
  Operation operation = Operation::kUpdate;
  bool deletes_stream = false;
};

constexpr std::uint32_t rows_per_record(Operation operation) {
  return operation == Operation::kRemoveWindow ? 2 : 1;
}

// A record with all that it refers to.
struct RecordView {
  const store::StreamHandle& stream;
  const Stamp& stamp;
  const Rows& rows;
  std::uint32_t row;
  std::uint32_t ordinal;
  Operation operation;
  bool deletes_stream = false;

  KeyView key() const { return rows.key(row); }
  KeyView last_key() const { return rows.key(row + rows_per_record(operation) - 1); }
  // The event's own, or the stamp's if the stream is not keyed by time.
  Time time() const { return stream->layout().key().is_time() ? time_at(key().word) : stamp.time; }
};

// Text that names the record for ever, and sorts in commit order.
void write_record_id(Buffer& out, const RecordView& record);
std::string record_id(const RecordView& record);
// The two parts of the id, of which the first is the same for a whole stamp.
void write_stamp_id(Buffer& out, const Stamp& stamp);
void write_ordinal_id(Buffer& out, std::uint32_t ordinal);

// Both ends are included. Empty by default.
struct TimeRange {
  Time first = kMaxTime;
  Time last = kMinTime;

  bool empty() const { return first > last; }
  void include(const TimeRange& other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

// Records in the order in which they are sent, independent of any payload format.
struct Parcel {
  std::vector<Record> records;
  std::vector<store::StreamHandle> streams;  // One may appear more than once.
  std::vector<Stamp> stamps;
  std::vector<Rows> blocks;
  std::size_t bytes = 0;  // Of the rows, roughly.

  std::size_t size() const { return records.size(); }
  bool empty() const { return records.empty(); }
  RecordView operator[](std::size_t index) const {
    const Record& record = records[index];
    return {streams[record.stream], stamps[record.stamp], blocks[record.block], record.row,
            record.ordinal,         record.operation,     record.deletes_stream};
  }

  // Copies a record, which is not one of this parcel's.
  void add(const RecordView& record);
  Parcel slice(std::size_t begin, std::size_t end) const;
  TimeRange times(std::size_t begin, std::size_t end) const;
};

}  // namespace weir::push
