#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/health.h"
#include "base/worker.h"
#include "store/namespace.h"
#include "store/system_log.h"

namespace weir::store {

struct StoreOptions {
  NamespaceOptions namespaces;
  // For the namespaces of these keys, in place of the limits above.
  std::map<std::string, HistoryLimits> history;
  // Below this much free disk, events are refused, which leaves room for checkpoints.
  std::uint64_t min_free_bytes = 0;
};

struct StoreStatus {
  Condition condition;
  std::uint64_t free_bytes = 0;
  std::vector<std::string> damage;
};

// Ids of tenants and namespaces name folders, so they are plainer than other ids.
Status check_tenancy_id(std::string_view id);

// One data folder: its tenants, their namespaces, and the system log. Safe from any thread.
class Store {
 public:
  // Creates the folder, and the default tenant and namespace, if they are missing.
  // kConflict if another process has it open.
  static Result<std::unique_ptr<Store>> open(FileSystem& files, const Clock& clock,
                                             std::string folder, StoreOptions options);

  // Starts flushing, merging and trimming in the background. Every hold that must outlive a
  // restart is placed before this.
  void start_upkeep();
  // Stops the upkeep and flushes, so that the next start has nothing to replay. Skipping it
  // loses nothing.
  Status close();

  SystemLog& system() { return *system_; }
  StoreStatus status() const;

  // These give the id as it was first spelled.
  Result<Defined<std::string>> create_tenant(const Principal& principal, std::string_view id);
  // Those that the principal may use.
  std::vector<std::string> list_tenants(const Principal& principal) const;
  Result<std::string> find_tenant(const Principal& principal, std::string_view id) const;

  // A namespace lives as long as the store.
  Result<Defined<Namespace*>> create_namespace(const Principal& principal,
                                               const NamespaceName& name);
  // Creates its tenant too.
  Result<Namespace*> ensure_namespace(const Principal& principal, const NamespaceName& name);
  Result<Namespace*> find_namespace(const Principal& principal, const NamespaceName& name) const;
  Result<std::vector<Namespace*>> list_namespaces(const Principal& principal,
                                                  std::string_view tenant) const;

 private:
  Store(FileSystem& files, const Clock& clock, std::string folder, StoreOptions options);
  Status load();
  Result<Namespace*> open_namespace(const NamespaceName& name);
  std::vector<Namespace*> all_namespaces() const;

  Status check_free_space() const;
  Ticks flush_and_trim();
  Ticks merge(const std::stop_token& stop);

  const std::string folder_;
  StoreOptions options_;
  std::shared_ptr<File> lock_;
  DamageReports damage_;
  const Environment environment_;
  std::unique_ptr<SystemLog> system_;

  std::mutex creation_mutex_;
  mutable std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Namespace>> namespaces_;  // By key.

  std::atomic<std::uint64_t> free_bytes_ = 0;
  Health flush_health_{"the store", {State::kOk}};
  Health merge_health_{"merging", {State::kOk}};
  std::optional<Worker> merger_;
  std::optional<Worker> flusher_;
};

}  // namespace weir::store
