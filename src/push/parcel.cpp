#include "push/parcel.h"

#include <fmt/format.h>

namespace weir::push {
namespace {

bool has_same_shape(const Rows& a, const Rows& b) {
  return std::ranges::equal(a.columns, b.columns, {}, &Column::kind, &Column::kind);
}

}  // namespace

void write_stamp_id(Buffer& out, const Stamp& stamp) {
  // Fixed widths, so that ids sort as text. An s sorts after every ordinal of the commit.
  constexpr std::size_t kMostBytes = 96;
  const store::Position& at = stamp.position;
  char* end = fmt::format_to(out.room(kMostBytes), "{:016x}-{:012x}-{:012x}-", at.log_id, at.epoch,
                             at.sequence);
  if (stamp.provenance != Provenance::kLog) {
    end = fmt::format_to(end, "s{:016x}{:08x}-", ticks_of(stamp.time), stamp.job);
  }
  out.extend_to(end);
}

void write_ordinal_id(Buffer& out, std::uint32_t ordinal) {
  constexpr int kDigits = 8;
  char* digits = out.room(kDigits);
  for (int i = kDigits - 1; i >= 0; --i, ordinal >>= 4)
    digits[i] = "0123456789abcdef"[ordinal & 15];
  out.extend_to(digits + kDigits);
}

void write_record_id(Buffer& out, const RecordView& record) {
  write_stamp_id(out, record.stamp);
  write_ordinal_id(out, record.ordinal);
}

std::string record_id(const RecordView& record) {
  Buffer id;
  write_record_id(id, record);
  return id.str();
}

void Parcel::add(const RecordView& record) {
  if (streams.empty() || streams.back() != record.stream) streams.push_back(record.stream);
  if (stamps.empty() || stamps.back() != record.stamp) stamps.push_back(record.stamp);
  std::uint32_t block = 0;
  while (block < blocks.size() && !has_same_shape(blocks[block], record.rows)) ++block;
  if (block == blocks.size()) blocks.emplace_back().reset_like(record.rows);

  Rows& rows = blocks[block];
  Record& added = records.emplace_back();
  added.stream = static_cast<std::uint32_t>(streams.size() - 1);
  added.stamp = static_cast<std::uint32_t>(stamps.size() - 1);
  added.block = block;
  added.row = static_cast<std::uint32_t>(rows.size());
  added.ordinal = record.ordinal;
  added.operation = record.operation;
  added.deletes_stream = record.deletes_stream;
  bytes -= rows.bytes();
  rows.append(record.rows, record.row, record.row + rows_per_record(record.operation));
  bytes += rows.bytes();
}

Parcel Parcel::slice(std::size_t begin, std::size_t end) const {
  Parcel part;
  for (std::size_t i = begin; i < end; ++i) part.add((*this)[i]);
  return part;
}

TimeRange Parcel::times(std::size_t begin, std::size_t end) const {
  TimeRange range;
  for (std::size_t i = begin; i < end; ++i) {
    const RecordView record = (*this)[i];
    const Time time = record.deletes_stream ? record.stamp.time : record.time();
    range.include({time, time});
  }
  return range;
}

}  // namespace weir::push
