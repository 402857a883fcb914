#pragma once

#include "base/worker.h"
#include "table/table.h"

namespace weir::table {

// Removes what the table has left at its broker, unless `successor` goes on with that. A failure is
// only logged. The table has no Subscriber any more.
void end_subscription(const Table& table, const Table* successor);

// Keeps a table's subscription up, on a thread of its own. A message is acknowledged only once its
// rows are synced, or it is on record as bad.
class Subscriber {
 public:
  // `table` has a subscription, and outlives it.
  explicit Subscriber(Table& table);

  Condition condition() const { return health_.get(); }
  void request_stop() { worker_.request_stop(); }

 private:
  Ticks step(const std::stop_token& stop);
  bool is_wanted() const;
  Status connect(const std::stop_token& stop);
  Status store_waiting();
  Status store(std::span<const Delivery> deliveries);

  Table& table_;
  const SubscriptionPlan& plan_;
  Health health_;
  Backoff backoff_;
  MessageReader reader_;
  Records records_;
  std::unique_ptr<link::Receiver> receiver_;
  // Received and not yet stored.
  std::vector<Delivery> waiting_;
  // Bad ones among those that are stored, not yet on record.
  std::vector<Rejection> rejections_;
  Worker worker_;
};

}  // namespace weir::table
