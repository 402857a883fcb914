#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "base/health.h"
#include "base/worker.h"
#include "collect/source.h"
#include "collect/tag_recorder.h"

namespace weir::collect {

// The settings that every source, and every tag, has.
const SettingList& common_source_settings();
const SettingList& common_tag_settings();

struct SourcePlan {
  std::string name;
  Ticks poll;
  std::vector<TagSpec> tags;
  std::unique_ptr<Source> source;
};

// Checks the settings and makes the source, without touching the device.
Result<SourcePlan> plan_source(const SourceKind& kind, const Settings& source,
                               std::span<const Settings> tags);

struct SourceStatus {
  std::string name;
  Condition condition;
  // Since the hub started: scans that were read but that the store refused.
  std::uint64_t unstored_scans = 0;
};

// Polls one source on a thread of its own, for ever, backing off while the device is down.
class SourceRunner {
 public:
  SourceRunner(SourcePlan plan, store::Namespace& space, const Clock& clock);

  void start();
  void request_stop();
  const store::Namespace& space() const { return space_; }
  SourceStatus status() const { return {plan_.name, health_.get(), unstored_scans_}; }

 private:
  Ticks poll(const std::stop_token& stop);
  Time next_timestamp();
  Condition describe(const Status& scanned, const Status& stored) const;

  const SourcePlan plan_;
  const store::Namespace& space_;
  const Clock& clock_;
  TagRecorder recorder_;
  std::vector<Reading> readings_;
  Time last_timestamp_;
  std::chrono::steady_clock::time_point due_;
  Backoff backoff_;
  Health health_;
  std::atomic<std::uint64_t> unstored_scans_ = 0;
  std::optional<Worker> worker_;
};

}  // namespace weir::collect
