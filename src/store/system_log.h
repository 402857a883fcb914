#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "store/environment.h"
#include "store/log/log.h"

namespace weir::store {

// All durable state outside the namespaces: tenants, clients, signups and job positions. It is a
// map from keys to bytes that is a function of its own log. Each part of the hub owns a prefix of
// the keys and the form of the values under it. Safe to call from any thread.
class SystemLog {
 public:
  struct Edit {
    std::string key;
    std::optional<std::string> value;  // Absent to remove the key.
  };

  static Result<std::unique_ptr<SystemLog>> open(const Environment& environment,
                                                 const std::string& folder);

  // Applies all or none, and returns after the sync.
  Status commit(const std::vector<Edit>& edits);

  std::optional<std::string> get(std::string_view key) const;
  // With the prefix taken off each key.
  std::vector<std::pair<std::string, std::string>> under(std::string_view prefix) const;

 private:
  Status append(std::string edits);
  Status apply(std::string_view edits);
  Status compact();

  std::unique_ptr<Log> log_;

  std::mutex write_mutex_;
  std::string previous_edits_;
  std::size_t bytes_since_snapshot_ = 0;
  std::size_t snapshot_bytes_ = 0;

  mutable std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> state_;  // Changes under both mutexes.
};

}  // namespace weir::store
