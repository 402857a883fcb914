#pragma once

#include <mutex>

#include "push/job_plan.h"
#include "push/ledger.h"

namespace weir::push {

// Reads a job's streams from the log and from history. Safe to call from any thread.
class Selector {
 public:
  struct Reading {
    Load load;  // From the log, so without a lane.
    bool caught_up = false;
    // The next commits, which are damaged. The load ends past them.
    std::uint64_t lost_commits = 0;
  };
  // What has been committed and not yet taken.
  struct Unread {
    std::uint64_t records = 0;
    std::optional<Time> since;
  };

  // The job's streams at one moment.
  struct Roster {
    std::uint64_t catalog_version = 0;
    std::uint32_t next_stream = 0;
    std::shared_ptr<const feed::Selection::Resolved> members;
  };

  // Asked about each record that the format can carry.
  using Filter = std::function<bool(const RecordView&)>;
  using Sink = std::function<Status(Parcel)>;

  Selector(const JobPlan& plan, const store::Namespace& space);

  // At most `records` of the changes after `taken` that were committed up to `until`. It does not
  // look again at a stretch in which the previous call found none, unless it is told to `rewind`.
  Result<Reading> read(const feed::Mark& taken, std::size_t records, const Filter& filter = {},
                       Time until = kMaxTime);
  void rewind();
  // Counts only what is new since the last call, so it is cheap when called often.
  Result<Unread> count(const Progress& progress);

  // In order of number. Those whose definition has changed since `version`, which is updated.
  Result<std::vector<store::StreamHandle>> streams(std::uint64_t& version) const;

  // Brings `roster` up to date, and gives the streams that existed before and have joined since.
  Result<std::vector<store::StreamHandle>> update(Roster& roster) const;

  // These give `sink` parcels of Updates under `stamp`, of at most `records` each.
  Status last_values(const Stamp& stamp, std::size_t records, const Sink& sink) const;
  Status last_values(std::span<const store::StreamHandle> streams, const Stamp& stamp,
                     std::size_t records, const Sink& sink) const;
  Status window(const TimeRange& times, const Stamp& stamp, std::size_t records,
                const Sink& sink) const;
  // The same records, but with what history now holds at their keys.
  Result<Parcel> refreshed(const Parcel& parcel) const;

 private:
  // Calls `visit` with each record until it returns false.
  template <typename Visit>
  Result<feed::ReadOutcome> each_record(const feed::Mark& from, Visit visit) const;
  Status read_history(std::span<const store::StreamHandle> streams,
                      const std::optional<TimeRange>& times, const Stamp& stamp,
                      std::size_t records, const Sink& sink) const;

  const JobPlan& plan_;
  const store::Namespace& space_;
  const feed::Selection selection_;

  std::mutex search_mutex_;
  // Nothing is for the job between these two.
  feed::Mark searched_from_;
  feed::Mark searched_to_;

  std::mutex count_mutex_;
  feed::Mark counted_to_;
  std::uint64_t counted_ = 0;  // On the scale of Progress::taken_records.
};

}  // namespace weir::push
