#pragma once

#include "link/amqp.h"

struct amqp_connection_state_t_;
struct amqp_rpc_reply_t_;  // NOLINT(readability-identifier-naming)

namespace weir::link {

// One channel of AMQP 0-9-1. As a Receiver, it needs `consume` first.
class RabbitConnection final : public Receiver {
 public:
  static Result<std::unique_ptr<RabbitConnection>> open(const AmqpAccess& access);
  RabbitConnection(const RabbitConnection&) = delete;
  ~RabbitConnection() override;

  // Such as 4; zero if the broker does not say.
  int major_version() const;

  // Declares a queue and binds it. Unless it is `lasting`, it goes with its consumer.
  Status bind_queue(const std::string& queue, bool lasting, const std::string& exchange,
                    const std::string& key);
  Status delete_queue(const std::string& queue);
  Status consume(const std::string& queue);

  Status receive(std::vector<Delivery>& out, std::chrono::milliseconds wait) override;
  Status acknowledge() override;

 private:
  explicit RabbitConnection(const AmqpAccess& access);
  Status connect(const AmqpAccess& access);
  Status log_in(const AmqpAccess& access);
  Status check(const amqp_rpc_reply_t_& reply) const;
  Status check_last_call() const;
  Status check(int result) const;
  Status explain_interruption();

  const std::string broker_;
  const std::uint16_t prefetch_;
  amqp_connection_state_t_* const state_;
  std::uint64_t last_tag_ = 0;
};

}  // namespace weir::link
