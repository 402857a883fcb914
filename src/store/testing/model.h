#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/status.h"
#include "model/batch.h"

namespace weir::store {

// What a namespace should hold, in the plainest form. Keys and values are small integers.
struct Model {
  using Events = std::map<int, int>;

  struct Change {
    std::string stream;
    Operation operation;
    std::vector<std::pair<int, int>> rows;  // The values of removals are zero.
    bool operator==(const Change&) const = default;
  };

  std::map<std::string, Events> streams;
  std::vector<Change> feed;

  // Leaves the model half changed if the store must refuse the change.
  Code apply(const Change& change) {
    Events& events = streams[change.stream];
    const Events before = events;
    feed.push_back(change);
    if (change.operation == Operation::kRemoveWindow) {
      events.erase(events.lower_bound(change.rows[0].first),
                   events.upper_bound(change.rows[1].first));
      return Code::kOk;
    }
    for (const auto& [key, value] : change.rows) {
      if (change.operation == Operation::kInsert && events.contains(key)) return Code::kConflict;
      if (change.operation >= Operation::kReplace && !before.contains(key)) return Code::kNotFound;
      events[key] = value;
      if (change.operation == Operation::kRemove) events.erase(key);
    }
    return Code::kOk;
  }
};

}  // namespace weir::store
