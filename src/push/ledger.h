#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "push/membership.h"
#include "push/progress.h"
#include "store/system_log.h"

namespace weir::push {

// What a job is given to work with. All of it outlives the job.
struct Workplace {
  store::SystemLog& system;
  store::Namespace& space;
  FileSystem& files;
  const Clock& clock;
  std::string data_folder;
};

// What the job selected when it last ran, if it has run. `space` is the namespace's key.
Result<std::optional<Membership>> saved_membership(const store::SystemLog& system,
                                                   std::string_view space, std::string_view job);
Status save_membership(store::SystemLog& system, std::string_view space, const Membership& members);

// Records that were read for sending. They stay where they are until they are settled.
struct Load {
  Parcel parcel;
  std::size_t settled = 0;
  // Absent if they come straight from the log, in which they end at `end`.
  std::optional<Lane> lane;
  feed::Mark start;  // Moves on as records are settled.
  feed::Mark end;
  std::vector<std::uint32_t> omitted_before;  // For each omitted record, the index of the next.
  // In the lane: the head when they were read, and then the end of each entry.
  std::vector<Offset> offsets;

  bool is_settled() const { return settled == parcel.size(); }
};

// A job's durable progress and its queues, which change together or not at all: entries are synced
// first, and count once the progress that covers them is in the system log. So every record is at
// all times in exactly one account. Safe to call from any thread.
class Ledger {
 public:
  // A change under way.
  class Draft {
   public:
    Progress progress;

    Status put(Lane lane, Entry entry);
    Status put(Lane lane, const Parcel& parcel, std::string note = "");
    // Takes the next undamaged entry off a lane. Records that are passed over count as lost.
    Result<std::optional<Entry>> pop(Lane lane);
    void lose(Loss loss);

   private:
    friend class Ledger;
    explicit Draft(Ledger& ledger) : progress(ledger.progress_), ledger_(ledger) {}
    // The next undamaged entry, to which the lane's head is moved.
    Result<std::optional<Entry>> front(Lane lane);

    Ledger& ledger_;
  };

  Ledger(const Workplace& workplace, std::string_view job_name, ChunkLimits chunks);

  // Finds the saved progress, and holds the log from there. False for a job that has never run,
  // whose place is now the end of the log; it is saved by the first edit.
  Result<bool> open();
  // Ends the hold on the log of a job that is not to begin.
  void release_log() { hold_.reset(); }

  Progress progress() const;

  // If `change` fails, nothing has changed. If only saving fails, the change holds while the hub
  // runs, and the log and the queues keep all that a restart would need.
  Status edit(const std::function<Status(Draft&)>& change);

  // The oldest records of a lane: whole entries, until there are `records`.
  Result<Load> load(Lane lane, std::size_t records);
  // Whether the load has records left, and they have not been spooled or dropped since.
  bool is_next(const Load& load) const;
  // Moves the load's next `count` records to the delivered, or with a reason to the parked.
  Status settle(Load& load, std::size_t count, std::optional<std::string> parked_for = {});

  // Calls `visit` with each undamaged entry of a lane as it is now, until it returns false.
  Status scan(Lane lane, const std::function<Result<bool>(const Entry&)>& visit);
  // When the oldest record in the waiting lanes was committed.
  std::optional<Time> oldest_spooled();

 private:
  ChunkQueue& queue(Lane lane) { return queues_.at(static_cast<std::size_t>(lane)); }
  Status apply(Draft& draft);
  Status find_place_in_log();

  const Workplace& workplace_;
  const std::string name_;
  const std::string key_;
  std::shared_ptr<store::LogHold> hold_;

  std::mutex edit_mutex_;
  std::vector<ChunkQueue> queues_;
  std::uint64_t delivered_at_last_loss_ = UINT64_MAX;

  mutable std::mutex mutex_;
  Progress progress_;  // Changes under both mutexes.
};

}  // namespace weir::push
