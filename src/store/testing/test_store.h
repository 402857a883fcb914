#pragma once

#include <map>

#include "base/testing/expect.h"
#include "base/testing/manual_clock.h"
#include "base/testing/simulated_disk.h"
#include "store/store.h"

namespace weir::store {

// Whole seconds from year 1, and a value.
using Values = std::map<std::int64_t, double>;

// A store on a simulated disk, without background threads. Its helpers work on streams of a time
// and a Double, and throw on failure unless they return a status.
class TestStore {
 public:
  explicit TestStore(StoreOptions store_options = {}, std::uint64_t seed = 0);

  Status open();
  // As after a power cut.
  void restart();
  void close() { store_.reset(); }

  Store& store() { return *store_; }
  Namespace& space();
  StreamHandle stream(std::string_view id);
  std::string damage() const;

  // Each creates the stream if it is missing.
  WriteRequest request(const std::string& id, Operation operation, const Values& values);
  Status write(const std::string& id, Operation operation, const Values& values);
  void update(const std::string& id, const Values& values) {
    must(write(id, Operation::kUpdate, values));
  }

  Values read(std::string_view id);
  // The newest file of the namespace's log or another.
  std::string newest_log_file(std::string_view folder = "default/log");

  SimulatedDisk disk;
  ManualClock clock;
  StoreOptions options;

 private:
  std::unique_ptr<Store> store_;
};

}  // namespace weir::store
