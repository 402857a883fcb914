#pragma once

#include "push/job_plan.h"
#include "push/ledger.h"
#include "push/pacer.h"

namespace weir::push {

// Cuts a load into messages, sends them, and settles each record by the answer. It finds a record
// that is refused by halving its message, and learns how much the peer takes at once.
// For one thread at a time.
class Shipper {
 public:
  Shipper(const JobPlan& plan, const Workplace& workplace, Ledger& ledger);

  // Makes one shipment of the load's next records. `confirmed` counts the records delivered. A
  // failure means that the caller should wait before it goes on.
  Receipt ship(Destination& destination, Load& load, Course course, const std::stop_token& stop);

 private:
  // Returns how many of `messages_` it has filled.
  std::size_t cut(Payload& payload, const Load& load, Course course);
  std::size_t end_of_like_records(const Load& load, std::size_t begin, std::size_t end);
  Status handle_failure(Destination& destination, Load& load, const Message& message,
                        Status failure, const std::stop_token& stop);
  void log_payload(std::string_view body);

  const JobPlan& plan_;
  const Workplace& workplace_;
  Ledger& ledger_;
  Topic topic_;
  Pacer pacer_;
  std::vector<Message> messages_;
  Health log_health_;

  // The limits of a message for now.
  std::size_t records_;
  std::size_t bytes_;
  std::int64_t hang_ups_ = 0;
  int shipments_since_shrinking_ = 0;
};

}  // namespace weir::push
