#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "access/directory.h"
#include "feed/signups.h"
#include "hub/config.h"
#include "hub/job_set.h"
#include "hub/source_set.h"
#include "hub/table_set.h"

namespace weir::hub {

struct HubStatus {
  std::vector<collect::SourceStatus> sources;
  std::vector<push::JobStatus> jobs;
  std::vector<table::TableStatus> tables;
  store::StoreStatus store;
};

// The running parts of one hub, started and stopped in the right order. Safe from any thread.
class Hub {
 public:
  // Recovers the data folder, and fixes each job's place in its log.
  static Result<std::unique_ptr<Hub>> open(FileSystem& files, const Clock& clock, Config config);
  // Starts the upkeep, the jobs, the sources and the tables.
  void start();
  // Reads the configuration file again, and restarts the sources and jobs that differ. A faulty
  // file changes nothing.
  Result<SourceReport> reload(const Principal& principal = Principal::hub());
  // Call it once nothing else uses the hub.
  Status stop();
  ~Hub() { static_cast<void>(stop()); }

  const Clock& clock() const { return clock_; }
  store::Store& store() { return *store_; }
  access::Directory& directory() { return directory_; }
  SourceSet& sources() { return sources_; }
  JobSet& jobs() { return jobs_; }
  TableSet& tables() { return tables_; }
  feed::Signups& signups() { return signups_; }

  // Leaves out what works in tenants that `principal` cannot read.
  HubStatus status(const Principal& principal);

 private:
  Hub(std::unique_ptr<store::Store> store, FileSystem& files, const Clock& clock,
      const Config& config);
  Result<SourceReport> apply(Config config);

  const Clock& clock_;
  const std::string file_name_;
  const std::map<std::string, Cells> fixed_;
  const std::unique_ptr<store::Store> store_;
  access::Directory directory_;
  feed::Signups signups_;
  JobSet jobs_;
  SourceSet sources_;
  TableSet tables_;
  std::mutex reload_mutex_;
};

}  // namespace weir::hub
