#pragma once

#include <mutex>

#include "link/mqtt.h"
#include "push/destination.h"
#include "push/pacer.h"

namespace weir::push {

// How to reach one broker under one identity.
struct MqttAccess {
  link::MqttOptions options;
  // If set, makes the password for each new connection, to be valid for `password_lifetime`.
  std::function<Result<std::string>(Time now)> make_password;
  Ticks password_lifetime{};
  // Zero is no limit.
  std::int64_t messages_per_second = 0;
  std::int64_t bytes_per_second = 0;
};

// A connection that is made again when it has failed, and before its password expires. The jobs
// that share it take turns. Safe to call from any thread.
class MqttSession {
 public:
  // The session that is in use under `key`, or a new one.
  static std::shared_ptr<MqttSession> share(const std::string& key, const MqttAccess& access,
                                            const Clock& clock);
  MqttSession(MqttAccess access, const Clock& clock);

  Status prepare(const std::stop_token& stop);
  Receipt publish(std::span<const link::MqttMessage> messages, const std::stop_token& stop);

 private:
  class Turn;
  Status connect(const std::stop_token& stop);

  const MqttAccess access_;
  const Clock& clock_;

  std::mutex mutex_;
  std::condition_variable_any turn_ended_;
  std::vector<const Turn*> turns_;  // The first has what follows.

  std::unique_ptr<link::MqttConnection> connection_;
  Steady::time_point renew_at_;
  Pacer messages_;
  Pacer bytes_;
};

}  // namespace weir::push
