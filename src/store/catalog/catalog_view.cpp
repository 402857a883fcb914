#include "store/catalog/catalog_view.h"

namespace weir::store {

TypeHandle CatalogView::find_type(std::string_view id) const {
  TypeHandle type = lock_->find_type(id);
  return type && permits_.allow(Permission::kRead, type->access) ? type : nullptr;
}

const StreamHandle& CatalogView::find_stream(std::string_view id) const {
  const StreamHandle& stream = lock_->find_stream(id);
  return stream && permits_.allow(Permission::kRead, stream->access) ? stream : Catalog::kNoStream;
}

Result<TypeHandle> CatalogView::get_type(std::string_view id, Permission need) const {
  return checked(lock_->find_type(id), id, permits_, need);
}

Result<StreamHandle> CatalogView::get_stream(std::string_view id, Permission need) const {
  return checked(lock_->find_stream(id), id, permits_, need);
}

Result<ViewHandle> CatalogView::get_view(std::string_view id, Permission need) const {
  return checked(lock_->find_view(id), id, permits_, need);
}

}  // namespace weir::store
