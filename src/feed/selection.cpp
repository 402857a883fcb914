#include "feed/selection.h"

#include "base/hash.h"
#include "base/text.h"

namespace weir::feed {

const Resource* Selection::listed(std::string_view id) const {
  if (by_hash_.size() < resources_.size()) {
    for (const Resource& resource : resources_)
      by_hash_.emplace_back(hash_bytes(fold_case(resource.id)), &resource);
    std::ranges::sort(by_hash_);
  }
  const auto hash_of = [](const auto& entry) { return entry.first; };
  for (const auto& [hash, resource] :
       std::ranges::equal_range(by_hash_, hash_bytes(fold_case(id)), {}, hash_of)) {
    if (same_name(resource->id, id)) return resource;
  }
  return nullptr;
}

std::shared_ptr<Selection::Resolved> Selection::resolve_first(const store::Catalog& catalog) const {
  auto fresh = std::make_shared<Resolved>();
  const auto include = [&](StreamNumber stream, const store::Position* since) {
    fresh->since_.try_emplace(index_of(stream), since);
    fresh->span_.include(stream);
  };
  // Deleted streams are among these, so that their last changes are still followed.
  for (const auto& stream :
       query_ ? catalog.changed_since(0).streams : std::vector<store::StreamHandle>()) {
    if (query_(stream->definition)) include(stream->number, nullptr);
  }
  for (const Resource& resource : resources_) {
    fresh->latest_since_ = std::max(fresh->latest_since_, resource.since);
    for (const StreamNumber stream : catalog.numbers_of(resource.id))
      include(stream, &resource.since);
  }
  return fresh;
}

std::shared_ptr<const Selection::Resolved> Selection::resolve(const store::Catalog& catalog) const {
  const std::lock_guard lock(mutex_);
  const std::uint64_t known_version = std::exchange(catalog_version_, catalog.version());
  if (!resolved_) return resolved_ = resolve_first(catalog);

  std::shared_ptr<Resolved> fresh;  // Copied only if something differs, since readers share it.
  for (const auto& stream : catalog.changed_since(known_version).streams) {
    const bool matches = query_ && query_(stream->definition);
    const Resource* resource = matches ? nullptr : listed(stream->id());
    const store::Position* since = resource != nullptr ? &resource->since : nullptr;
    const bool is_wanted = matches || resource != nullptr;
    const auto known = resolved_->since_.find(index_of(stream->number));
    if (known == resolved_->since_.end() ? !is_wanted : is_wanted && known->second == since)
      continue;
    if (!is_wanted && stream->is_deleted()) continue;  // Its removal is still to be read.
    if (!fresh) fresh = std::make_shared<Resolved>(*resolved_);
    if (is_wanted) {
      fresh->since_[index_of(stream->number)] = since;
      fresh->span_.include(stream->number);
    } else {
      fresh->since_.erase(index_of(stream->number));
      fresh->left_at_[index_of(stream->number)] = stream->definition.modified;
    }
  }
  if (fresh) resolved_ = std::move(fresh);
  return resolved_;
}

std::vector<store::StreamHandle> Selection::readable_streams(
    const store::CatalogView& catalog) const {
  const auto resolved = resolve(catalog.unchecked());
  std::vector<std::uint32_t> numbers;
  numbers.reserve(resolved->since_.size());
  for (const auto& [number, since] : resolved->since_) numbers.push_back(number);
  std::ranges::sort(numbers);
  std::vector<store::StreamHandle> streams;
  for (const std::uint32_t number : numbers) {
    const store::StreamHandle& stream = catalog.unchecked().stream(StreamNumber{number});
    if (stream && !stream->is_deleted() &&
        catalog.permits().allow(Permission::kRead, stream->access))
      streams.push_back(stream);
  }
  return streams;
}

}  // namespace weir::feed
