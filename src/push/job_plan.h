#pragma once

#include <memory>
#include <string>

#include "feed/selection.h"
#include "push/destination.h"
#include "push/membership.h"

namespace weir::push {

// Marks a job's status tags, with the job's name.
inline constexpr std::string_view kStatusOfKey = "weir.status_of";

struct TriggerPlan {
  std::optional<Ticks> sample_interval;  // Set for a periodic job.
  double min_change = 0;
  bool on_status_change = true;
  bool on_timestamp_change = true;

  // A periodic job has one that passes nothing but corrections.
  bool has_deadband() const { return sample_interval || !on_timestamp_change; }
};

struct DeliveryPlan {
  Ticks push_interval{};
  std::size_t most_records = 0;  // In one message.
  std::size_t most_bytes = 0;
  bool parks_larger = false;  // Or else tries a record that is larger than a message on its own.
  std::int64_t most_retries = 0;
  Ticks retry_delay{};
  Ticks old_data_interval{};
  std::int64_t records_per_second = 0;
  std::string payload_log;
};

struct BacklogPlan {
  bool store_and_forward = true;
  bool live_first = false;
  std::uint64_t chunk_records = 0;
  std::optional<std::uint64_t> most_bytes;
  bool drops_oldest = true;
};

struct StatusTagIds {
  std::string ok;
  std::string last_success;
  std::string message;
};

struct JobPlan {
  std::string name;
  std::string description;
  bool active = true;
  Membership members;
  TriggerPlan trigger;
  const Format* format = nullptr;
  PayloadOptions payload;
  DeliveryPlan delivery;
  BacklogPlan backlog;
  std::optional<StatusTagIds> status_tags;
  std::string_view destination_type;
  DestinationPlan destination;

  bool carries(const RecordView& record) const {
    return format->carries == nullptr || format->carries(record);
  }
};

const SettingList& job_settings();

// Checks the settings, without connecting.
Result<JobPlan> plan_job(const DestinationKind& kind, const DestinationSettings& settings);

}  // namespace weir::push
