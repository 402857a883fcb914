#pragma once

#include <memory>
#include <stop_token>
#include <string_view>
#include <vector>

#include "base/settings.h"

namespace weir::push {

// Where a push job delivers. The job owns retries and the backlog, and calls from one thread at a
// time. Making one opens no connection. Each call returns promptly on `stop`.
class Destination {
 public:
  virtual ~Destination() = default;

  // Connects if need be, and keeps an idle connection alive. Called at least once a second, and
  // before the first `send` after any failure.
  virtual Status prepare(const std::stop_token& stop) = 0;

  // Succeeds only once the peer has confirmed the message. After a failure the job resends, so
  // the peer may see duplicates.
  virtual Status send(std::string_view message, const std::stop_token& stop) = 0;
};

struct DestinationKind {
  std::string_view name;
  std::string_view help;
  SettingList settings;
  // An error names the file, line and key.
  Result<std::unique_ptr<Destination>> (*make)(const Settings& destination);
};

const std::vector<DestinationKind>& destination_kinds();

}  // namespace weir::push
