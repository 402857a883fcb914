#pragma once

#include <array>

#include "push/spool/chunk_queue.h"

namespace weir::push {

// A job's queues. The numbers are part of the file formats.
enum class Lane : std::uint8_t {
  kBacklog = 0,
  kLive = 1,    // Fresh records that may pass the backlog, under `live-first`.
  kResent = 2,  // Parked records on their way again.
  kParked = 3,
  kDeadband = 4,  // Not records, but what the trigger remembers.
};
inline constexpr std::size_t kLanes = 5;
// Those whose records wait to be sent, the most urgent first.
inline constexpr std::array kWaitingLanes{Lane::kLive, Lane::kResent, Lane::kBacklog};

struct Loss {
  std::uint64_t records = 0;
  TimeRange times;  // Of the events. Empty if they can no longer be read.
  std::string cause;
};

// All that is durable about a job, apart from what its queues hold.
struct Progress {
  static constexpr std::size_t kMostLosses = 32;

  // The log up to here is delivered, in a queue, or not for this job.
  feed::Mark taken;
  // How many records have been taken from the log during this run. It is not saved.
  std::uint64_t taken_records = 0;
  // Records that have been parked since the last delivery. It is not saved.
  std::uint64_t parked_in_a_row = 0;
  // The time in the latest stamp that the job made.
  Time stamped;
  std::array<Extent, kLanes> lanes;
  std::uint64_t delivered = 0;
  std::uint64_t lost = 0;
  // Not selected, since the payload format cannot express them.
  std::uint64_t omitted = 0;
  std::vector<Loss> losses;
  std::string newest_delivered;  // A record's id.
  bool paused = false;

  Extent& operator[](Lane lane) { return lanes.at(static_cast<std::size_t>(lane)); }
  const Extent& operator[](Lane lane) const { return lanes.at(static_cast<std::size_t>(lane)); }
  // The sum of the waiting lanes.
  std::uint64_t spooled_records() const;
  std::uint64_t spooled_bytes() const;

  // Extends the latest loss if it is `continued` and has the same cause.
  void lose(Loss loss, bool continued);
  // Takes back some of the latest loss.
  void recover(std::uint64_t records);
};

std::string encode_progress(const Progress& progress);
Result<Progress> decode_progress(std::string_view stored);

}  // namespace weir::push
