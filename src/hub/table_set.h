#pragma once

#include "hub/saved_objects.h"
#include "hub/table_config.h"
#include "store/store.h"
#include "table/subscriber.h"

namespace weir::hub {

// The hub's live tables: those of the user's file, and those that the API has made. A change
// touches only the tables whose definitions differ. Safe to call from any thread.
class TableSet {
 public:
  TableSet(store::Store& store, FileSystem& files, const Clock& clock,
           const std::string& data_folder);

  // Changes nothing. If it succeeds, `apply` will.
  Status check(const TablesConfig& config);
  void apply(TablesConfig config);
  void start();
  // Afterwards no table writes to the store.
  void stop();

  struct Entry {
    TableDefinition definition;
    bool is_in_file = false;
    // Null for a saved table that cannot run, which only administrators see.
    std::shared_ptr<table::Table> table;
    table::TableStatus status;
  };
  // Those whose streams `principal` may read, or just the one called `name`.
  std::vector<Entry> list(const Principal& principal, std::optional<std::string_view> name = {});
  // The table checks rights on each use. It fails with kStale once it has been replaced.
  Result<std::shared_ptr<table::Table>> find(const Principal& principal, std::string_view name);

  // These are for administrators of the whole hub. `change` is given the present definition, if
  // any. Returns whether the table is new.
  using Change = std::function<Result<TableDefinition>(const TableDefinition*)>;
  Result<bool> edit(const Principal& principal, std::string_view name, const Change& change);
  // With its rows, but not the streams of its ids.
  Status remove(const Principal& principal, std::string_view name);
  // For a table that is not to be saved.
  Result<table::TableSettings> read_draft(const Principal& principal, std::string_view name,
                                          const Change& change);

 private:
  struct Running {
    TableDefinition definition;
    bool is_in_file = false;
    std::shared_ptr<table::Table> table;
    std::unique_ptr<table::Subscriber> subscriber;
    Status fault;
  };

  Status check_place(const TableConfig& config);
  Result<TableConfig> plan(const TableDefinition& definition) const;
  void put(const TableDefinition& definition, Result<TableConfig> config, bool is_in_file);
  void start(Running& running);
  std::shared_ptr<table::Table> take_out(const std::string& key);
  void stop_subscriber(Running& running);

  store::Store& store_;
  const Clock& clock_;
  SavedObjects saved_;

  std::mutex change_mutex_;
  std::string folder_;
  bool is_started_ = false;

  std::mutex mutex_;
  // By folded name. Changes under both mutexes.
  std::map<std::string, Running> tables_;
};

}  // namespace weir::hub
