#include "feed/selection.h"

namespace weir::feed {

std::shared_ptr<const Selection::Resolved> Selection::resolve(const store::Catalog& catalog) const {
  const std::lock_guard lock(mutex_);
  if (resolved_->catalog_version_ == catalog.version()) return resolved_;

  auto fresh = std::make_shared<Resolved>(*resolved_);
  fresh->catalog_version_ = catalog.version();
  const auto include = [&](StreamNumber stream, const store::Position* since) {
    fresh->since_.try_emplace(index_of(stream), since);
    fresh->span_.include(stream);
  };
  if (query_) {
    // Deleted streams are among these, so that their last changes are still followed.
    for (const auto& stream : catalog.changed_since(resolved_->catalog_version_).streams) {
      fresh->since_.erase(index_of(stream->number));
      if (query_(stream->definition)) include(stream->number, nullptr);
    }
  }
  for (const Resource& resource : resources_) {
    for (const StreamNumber stream : catalog.numbers_of(resource.id))
      include(stream, &resource.since);
  }
  return resolved_ = std::move(fresh);
}

}  // namespace weir::feed
