#include "push/progress.h"

namespace weir::push {

std::uint64_t Progress::spooled_records() const {
  std::uint64_t sum = 0;
  for (const Lane lane : kWaitingLanes) sum += (*this)[lane].records();
  return sum;
}

std::uint64_t Progress::spooled_bytes() const {
  std::uint64_t sum = 0;
  for (const Lane lane : kWaitingLanes) sum += (*this)[lane].bytes();
  return sum;
}

void Progress::lose(Loss loss, bool continued) {
  const auto merge = [](Loss& into, const Loss& from) {
    into.records += from.records;
    into.times.include(from.times);
    if (into.cause != from.cause) into.cause = "there were several causes";
  };
  lost += loss.records;
  if (continued && !losses.empty() && losses.back().cause == loss.cause) {
    return merge(losses.back(), loss);
  }
  losses.push_back(std::move(loss));
  if (losses.size() > kMostLosses) {
    merge(losses[0], losses[1]);
    losses.erase(losses.begin() + 1);
  }
}

void Progress::recover(std::uint64_t records) {
  lost -= records;
  while (records > 0 && records >= losses.back().records) {
    records -= losses.back().records;
    losses.pop_back();
  }
  if (records > 0) losses.back().records -= records;
}

std::string encode_progress(const Progress& progress) {
  Buffer out;
  feed::put_mark(out, progress.taken);
  put_signed(out, ticks_of(progress.stamped));
  for (const Extent& lane : progress.lanes) {
    for (const Offset& offset : {lane.head, lane.tail}) {
      for (const std::uint64_t count : {offset.entry, offset.records, offset.bytes})
        put_varint(out, count);
    }
  }
  for (const std::uint64_t count : {progress.delivered, progress.lost, progress.omitted}) {
    put_varint(out, count);
  }
  put_varint(out, progress.losses.size());
  for (const Loss& loss : progress.losses) {
    put_varint(out, loss.records);
    put_signed(out, ticks_of(loss.times.first));
    put_signed(out, ticks_of(loss.times.last));
    put_text(out, loss.cause);
  }
  put_text(out, progress.newest_delivered);
  put_varint(out, progress.paused ? 1 : 0);
  return out.str();
}

Result<Progress> decode_progress(std::string_view stored) {
  ByteReader reader(stored);
  const auto time = [&] { return time_at(reader.signed_varint()); };
  const auto offset = [&] { return Offset{reader.varint(), reader.varint(), reader.varint()}; };
  Progress progress{.taken = feed::read_mark(reader), .stamped = time()};
  for (Extent& lane : progress.lanes) lane = {offset(), offset()};
  for (std::uint64_t* count : {&progress.delivered, &progress.lost, &progress.omitted}) {
    *count = reader.varint();
  }
  progress.losses.resize(reader.count());
  for (Loss& loss : progress.losses)
    loss = {reader.varint(), {time(), time()}, std::string(reader.text())};
  progress.newest_delivered = reader.text();
  progress.paused = reader.varint() != 0;
  if (!reader.ok()) return Status(Code::kDamaged, "its saved progress is malformed");
  return progress;
}

}  // namespace weir::push
