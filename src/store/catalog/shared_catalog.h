#pragma once

#include <mutex>
#include <shared_mutex>

#include "base/shared_mutex.h"
#include "store/catalog/catalog.h"

namespace weir::store {

// The catalog, held still. While it is held no definition can commit, and writes queue behind
// that; so a thread holds one at a time, and never across a write or a wait on the network.
class CatalogLock {
 public:
  CatalogLock(SharedMutex& mutex, const Catalog& catalog) : lock_(mutex), catalog_(&catalog) {}

  const Catalog& operator*() const { return *catalog_; }
  const Catalog* operator->() const { return catalog_; }

 private:
  std::shared_lock<SharedMutex> lock_;
  const Catalog* catalog_;
};

// A catalog and its lock. Safe to call from any thread.
class SharedCatalog {
 public:
  CatalogLock view() const { return {mutex_, catalog_}; }

  template <typename Edit>
  auto edit(Edit change) {
    const std::lock_guard lock(mutex_);
    return change(catalog_);
  }

 private:
  mutable SharedMutex mutex_;
  Catalog catalog_;
};

}  // namespace weir::store
