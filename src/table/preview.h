#pragma once

#include "table/message_reader.h"

// Looking at messages without a table, and without taking them from anyone.
namespace weir::table {

struct Listening {
  // It ends after this many messages, unless that is zero, or after `wait`.
  std::size_t count = 0;
  Ticks wait{};
  // Null outside a hub.
  const store::Namespace* space = nullptr;
};

// Calls `take` with what has arrived, or with nothing, about ten times a second from when the
// subscription is granted. Its failure ends the listening.
Status listen(const TablePlan& plan, const Listening& listening,
              const std::function<Status(std::span<const Delivery>)>& take);

// The messages, up to a limit in bytes. Fails if none comes.
Result<std::vector<Delivery>> gather_samples(const TablePlan& plan, const Listening& listening);

}  // namespace weir::table
