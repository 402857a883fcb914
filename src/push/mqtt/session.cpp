#include "push/mqtt/session.h"

#include <map>

namespace weir::push {

// First come, first served, so that a job with a backlog cannot keep the others out.
class MqttSession::Turn {
 public:
  Turn(MqttSession& session, const std::stop_token& stop) : session_(session) {
    std::unique_lock lock(session.mutex_);
    session.turns_.push_back(this);
    has_come_ =
        session.turn_ended_.wait(lock, stop, [&] { return session.turns_.front() == this; });
  }
  ~Turn() {
    const std::lock_guard lock(session_.mutex_);
    std::erase(session_.turns_, this);
    session_.turn_ended_.notify_all();
  }
  Status status() const {
    return has_come_ ? Status() : Status(Code::kUnavailable, "the job is stopping");
  }

 private:
  MqttSession& session_;
  bool has_come_;
};

std::shared_ptr<MqttSession> MqttSession::share(const std::string& key, const MqttAccess& access,
                                                const Clock& clock) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<MqttSession>> sessions;
  const std::lock_guard lock(mutex);
  std::erase_if(sessions, [](const auto& each) { return each.second.expired(); });
  std::shared_ptr<MqttSession> session = sessions[key].lock();
  if (!session) sessions[key] = session = std::make_shared<MqttSession>(access, clock);
  return session;
}

MqttSession::MqttSession(MqttAccess access, const Clock& clock)
    : access_(std::move(access)),
      clock_(clock),
      messages_(access_.messages_per_second),
      bytes_(access_.bytes_per_second) {}

Status MqttSession::connect(const std::stop_token& stop) {
  const bool expires = access_.make_password && Steady::now() >= renew_at_;
  if (connection_ && !expires && connection_->keep_alive().ok()) return {};
  connection_.reset();
  link::MqttOptions options = access_.options;
  if (access_.make_password) {
    renew_at_ = Steady::now() + access_.password_lifetime * 3 / 4;
    options.password = WEIR_TRY(access_.make_password(clock_.now()));
  }
  connection_ = WEIR_TRY(link::MqttConnection::open(std::move(options), stop));
  return {};
}

Status MqttSession::prepare(const std::stop_token& stop) {
  const Turn turn(*this, stop);
  WEIR_TRY(turn.status());
  return connect(stop);
}

Receipt MqttSession::publish(std::span<const link::MqttMessage> messages,
                             const std::stop_token& stop) {
  const Turn turn(*this, stop);
  Receipt receipt{0, turn.status().ok() ? connect(stop) : turn.status()};
  if (!receipt.status.ok()) return receipt;
  for (const link::MqttMessage& message : messages) {
    messages_.take(1, stop);
    bytes_.take(message.payload.size(), stop);
    receipt.status = stop.stop_requested() ? Status(Code::kUnavailable, "the job is stopping")
                                           : connection_->publish(message);
    if (!receipt.status.ok()) break;
  }
  const Status confirmed = connection_->confirm(receipt.confirmed, stop);
  const Code unsent = receipt.status.code();
  if (!confirmed.ok()) receipt.status = confirmed;
  // A message that was never sent leaves the connection as it was.
  if (!confirmed.ok() || unsent == Code::kUnavailable) connection_.reset();
  return receipt;
}

}  // namespace weir::push
