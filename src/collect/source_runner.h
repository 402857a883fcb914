#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "base/health.h"
#include "base/worker.h"
#include "collect/source_plan.h"
#include "collect/tag_recorder.h"

namespace weir::collect {

// The counts are since the source was last started.
struct SourceStatus {
  std::string name;
  std::string_view type;
  Condition condition;
  std::size_t tags = 0;
  std::size_t bad_tags = 0;
  // The newest failure, which stays after the source has recovered.
  std::string last_error;
  std::optional<Time> last_error_at;
  std::uint64_t scans = 0;
  Ticks scan_time{};  // Of the last scan, storing included.
  // Scans that began a whole period late, or not at all.
  std::uint64_t overruns = 0;
  // Times that the device said it had dropped changes.
  std::uint64_t overflows = 0;
  // Scans that were read but that the store refused.
  std::uint64_t unstored_scans = 0;
};

struct TagState {
  std::string name;
  std::string fault;  // Why its last reading gave no value; empty if it gave one.
};

// Runs one source on a thread of its own, for ever, backing off while the device is down. Safe to
// call from any thread, but `start`, `request_stop` and `stop` from one at a time.
class SourceRunner {
 public:
  SourceRunner(SourcePlan plan, store::Namespace& space, const Site& site);

  void start();
  void request_stop();
  // Waits for the thread, and closes the connection.
  void stop();

  const store::Namespace& space() const { return space_; }
  bool is_settable() const { return pace_ == Source::Pace::kSet; }
  // Of the tags that would go stale without it.
  std::vector<std::string_view> collected_names() const;
  SourceStatus status() const;
  std::vector<TagState> tags() const;
  std::optional<TagState> find_tag(std::string_view name);

  // Stores a memory tag's value, given as text, and returns after the sync.
  Status set_value(std::string_view name, std::string_view text);

 private:
  using Moment = std::chrono::steady_clock::time_point;

  Ticks step(const std::stop_token& stop);
  Status scan_what_is_due(Scan& scan);
  void add_faults(std::vector<Reading>& readings, std::string_view reason) const;
  Condition describe(const Status& scanned, const Status& stored, const Scan& scan) const;
  Ticks pause_after(bool succeeded, Moment began);
  std::optional<std::uint32_t> index_of_tag(std::string_view name);

  store::Namespace& space_;
  const Site& site_;
  const bool is_active_;
  const bool has_work_;
  const Source::Pace pace_;
  // The health tag, if there is one, comes after these.
  const std::uint32_t tag_count_;
  const bool has_health_tag_;

  std::unique_ptr<Source> source_;
  std::map<Ticks, Moment> due_;  // By poll rate.
  Backoff backoff_;
  std::uint64_t overruns_ = 0;
  Health health_;

  mutable std::mutex status_mutex_;
  SourceStatus status_;

  mutable std::mutex recorder_mutex_;
  TagRecorder recorder_;
  std::unordered_map<std::string, std::uint32_t> indexes_;  // By folded name; made when first used.

  std::optional<Worker> worker_;
};

}  // namespace weir::collect
