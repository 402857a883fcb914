#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "base/clock.h"
#include "base/settings.h"
#include "push/payload/payload.h"
#include "push/topic.h"

namespace weir::push {

struct Message {
  std::size_t begin = 0;  // Its records in the parcel.
  std::size_t end = 0;
  std::string topic;
  Buffer body;
};

// Short text that is the same whenever a message holds the same records.
std::string message_id(const Parcel& parcel, const Message& message);

// How records relate to the others that a job sends. Ids rise within each but the last.
enum class Course : std::uint8_t {
  kInOrder,
  kLive,     // Ahead of a backlog.
  kCatchUp,  // The backlog that those pass.
  kResent,   // Parked earlier.
};

struct Shipment {
  const Parcel& parcel;
  std::span<const Message> messages;
  Course course = Course::kInOrder;
};

struct Receipt {
  // How many of the first messages the peer has confirmed.
  std::size_t confirmed = 0;
  // What became of the next. After any failure the job resends, so the peer may see duplicates.
  // kInvalid: something in it can never be accepted, so the job finds that record and parks it.
  // kTooLarge: the job sends less at once.
  // kStale: the peer has some of its records already, so the job sends it in parts.
  Status status;
  Ticks retry_after{};
};

// Where a push job delivers. The job owns retries and the backlog, and calls from one thread at a
// time. Making one opens no connection. Each call returns promptly on `stop`.
class Destination {
 public:
  virtual ~Destination() = default;

  virtual Payload& payload() = 0;

  // Connects if need be, and keeps an idle connection alive. Called about once a second, and
  // before messages are written after any failure.
  virtual Status prepare(const std::stop_token& stop) = 0;
  virtual Receipt send(const Shipment& shipment, const std::stop_token& stop) = 0;
  // Goes as far as it can without sending a record.
  virtual Status test(const std::stop_token& stop) { return prepare(stop); }
  // For a destination that keeps definitions: streams that are new or have changed.
  virtual Status announce(std::span<const store::StreamHandle> /*streams*/,
                          const std::stop_token& /*stop*/) {
    return {};
  }
};

// What a destination may know of its job.
struct Surroundings {
  const Clock& clock;
  const Format& format;
  PayloadOptions payload;
  std::string job;
  std::uint64_t log_id = 0;
  // The highest id delivered before this destination was made.
  std::string newest_delivered;
  // The last event of each selected stream.
  std::function<Result<Parcel>()> last_values;
};

struct DestinationPlan {
  std::function<std::unique_ptr<Destination>(const Surroundings&)> make;
  std::size_t usual_bytes = 0;  // In a message, unless the job says otherwise.
  // Whether the service is known to take nothing larger, so that it is not even tried.
  bool refuses_more = false;
  std::size_t in_flight = 1;  // Messages in one shipment.
  Topic topic;
  bool keeps_definitions = false;
  // What the peer allows only one connection for. Empty if there is no such thing.
  std::string identity;
  bool shares_connection = true;  // With the jobs of the same `connection_key`.
  // Shown in the status, if delivery is less sure than at least once.
  std::string caveat;
};

// The settings that a destination is planned from.
struct DestinationSettings {
  const Settings& job;
  // A shared [[connection]], or the same table as `destination`.
  const Settings& connection;
  const Settings& destination;
  // Equal for jobs that are to share a connection.
  std::string connection_key;
  // What relative paths start from.
  std::string folder;

  // The connection's file of this key, checked to be readable; empty if the key is absent.
  Result<std::string> file(std::string_view key) const;
};

struct DestinationKind {
  std::string_view name;
  std::string_view help;
  std::vector<std::string_view> formats;
  SettingList connection_settings;
  SettingList settings;  // Those that each job has of its own.
  // An error names the file, line and key.
  Result<DestinationPlan> (*plan)(const DestinationSettings&);
};

const std::vector<DestinationKind>& destination_kinds();

}  // namespace weir::push
