#pragma once

#include "store/catalog/shared_catalog.h"

namespace weir::store {

// The catalog as one principal may see it, held still as by a CatalogLock. A stream's handle is
// what opens its history, so this is where the right to read is checked.
class CatalogView {
 public:
  CatalogView(CatalogLock lock, Permits permits)
      : lock_(std::move(lock)), permits_(std::move(permits)) {}

  const CatalogView* operator->() const { return this; }

  // Null if there is none, or it may not be read.
  TypeHandle find_type(std::string_view id) const;
  const StreamHandle& find_stream(std::string_view id) const;

  // kNotFound or kForbidden.
  Result<TypeHandle> get_type(std::string_view id, Permission need = Permission::kRead) const;
  Result<StreamHandle> get_stream(std::string_view id, Permission need = Permission::kRead) const;
  Result<ViewHandle> get_view(std::string_view id, Permission need = Permission::kRead) const;

  // Search these after the view has been dropped.
  Listing<StoredType> types() const { return {lock_->type_shelves(), permits_}; }
  Listing<StoredStream> streams() const { return {lock_->stream_shelves(), permits_}; }
  Listing<StoredView> views() const { return {lock_->view_shelves(), permits_}; }

  // For a caller that checks each stream itself, or whose write the commit will check.
  const Catalog& unchecked() const { return *lock_; }
  const Permits& permits() const { return permits_; }

 private:
  CatalogLock lock_;
  Permits permits_;
};

}  // namespace weir::store
