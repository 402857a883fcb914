#pragma once

#include <optional>

#include "base/worker.h"
#include "push/sender.h"

namespace weir::push {

// In records, apart from the times and bytes.
struct Tally {
  std::uint64_t delivered = 0;
  std::uint64_t waiting = 0;
  std::uint64_t parked = 0;
  // A commit that cannot be read counts as one, since its records cannot be counted.
  std::uint64_t lost = 0;
  std::uint64_t omitted = 0;
  std::vector<Loss> losses;
  std::optional<Ticks> oldest_waiting;
  std::uint64_t backlog_bytes = 0;
  // Until the backlog fills `max_backlog` or the disk, at the rate that it has grown.
  std::optional<Ticks> full_in;

  std::uint64_t selected() const { return delivered + waiting + parked + lost; }
};

struct JobStatus {
  std::string name;
  Condition condition;
  Tally tally;
  bool paused = false;
  std::string description;
  std::string_view destination;
  std::string_view format;
  std::string caveat;
};

struct ParkedRecord {
  std::string reason;
  std::string record;  // In the `typed` format.
};

// Where one stream's records are.
struct StreamTally {
  std::uint64_t waiting = 0;
  std::uint64_t parked = 0;
  std::string parked_for;  // The latest reason.
};

// Delivers each selected record at least once. One thread of its own takes records in and another
// sends, so a destination that hangs delays no sample. Safe to call from any thread once started.
class Job {
 public:
  Job(JobPlan plan, Workplace workplace);

  // Finds the job's place and holds the log there. Call it before the store's upkeep starts.
  Status open();
  // Gives a job that has never run its place and first values, and takes up a changed selection.
  void begin();
  void start();
  void request_stop();
  // Waits for the threads. The log stays held.
  void stop();
  // Stops a job that is being removed, and stores what it has not sent, since the log will not be
  // held for it. Returns how many records that is.
  std::uint64_t leave();

  const JobPlan& plan() const { return plan_; }
  const store::Namespace& space() const { return workplace_.space; }
  JobStatus status();

  // A paused job keeps taking records in. It lasts across restarts.
  Status set_paused(bool paused);
  Status test() { return sender_.test(); }
  // The first message that the last values would make, of at most `records`.
  Result<Message> preview(std::size_t records);
  Result<std::vector<ParkedRecord>> parked(std::size_t most);
  Result<StreamTally> tally_of(std::string_view stream);
  // These return how many records they moved.
  Result<std::uint64_t> resend_parked();
  Result<std::uint64_t> discard_parked();
  Result<std::uint64_t> resend_window(const TimeRange& times);

  // The threads call these; a test may instead.
  Status deliver(const std::stop_token& stop) { return sender_.deliver(stop); }
  Intake& intake() { return intake_; }

 private:
  Ticks take_in(const std::stop_token& stop);
  Result<Tally> tally();
  Status check_has_place() const;
  Result<std::uint64_t> hurried(Result<std::uint64_t> queued);

  const JobPlan plan_;
  const Workplace workplace_;
  Ledger ledger_;
  Selector selector_;
  Intake intake_;
  Sender sender_;
  bool has_place_ = false;
  Health intake_health_;
  Steady::time_point sample_due_;
  std::optional<Worker> intake_worker_;
  std::optional<Worker> send_worker_;
};

}  // namespace weir::push
