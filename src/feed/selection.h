#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "model/search.h"
#include "store/catalog/catalog_view.h"
#include "store/commit.h"

namespace weir::feed {

// A stream followed by id. It need not exist, and may be deleted and made again.
struct Resource {
  std::string id;
  store::Position since;  // Only later commits count.
};

// The streams that a consumer follows: those listed, and those that match a query. Streams that
// appear later join by themselves. Safe to call from any thread.
class Selection {
 public:
  // The selection as stream numbers, for one version of the catalog.
  class Resolved {
   public:
    bool follows(StreamNumber stream) const { return since_.contains(index_of(stream)); }
    // A stream that has stopped matching is included up to the moment when it did.
    bool includes(StreamNumber stream, const store::Commit& commit) const {
      if (const auto found = since_.find(index_of(stream)); found != since_.end()) {
        return found->second == nullptr || latest_since_ < commit.position ||
               *found->second < commit.position;
      }
      const auto left = left_at_.find(index_of(stream));
      return left != left_at_.end() && commit.time <= left->second;
    }
    const store::StreamSpan& span() const { return span_; }

   private:
    friend class Selection;
    // Points into the selection's resources; null for a match of the query.
    boost::unordered_flat_map<std::uint32_t, const store::Position*> since_;
    boost::unordered_flat_map<std::uint32_t, Time> left_at_;
    store::Position latest_since_;  // Spares nearly every change the look at its resource.
    store::StreamSpan span_;
  };

  using Matcher = std::function<bool(const Stream&)>;

  explicit Selection(std::vector<Resource> resources, Matcher query = {})
      : resources_(std::move(resources)), query_(std::move(query)) {}
  Selection(std::vector<Resource> resources, const std::optional<Search>& query)
      : Selection(std::move(resources),
                  query ? [search = *query](const Stream& stream) { return search.matches(stream); }
                        : Matcher()) {}

  const std::vector<Resource>& resources() const { return resources_; }
  // Valid while the selection lives. After the first call, it looks only at streams that changed.
  std::shared_ptr<const Resolved> resolve(const store::Catalog& catalog) const;

  // Those that exist and that the view's principal may read, in order of number.
  std::vector<store::StreamHandle> readable_streams(const store::CatalogView& catalog) const;

 private:
  std::shared_ptr<Resolved> resolve_first(const store::Catalog& catalog) const;
  const Resource* listed(std::string_view id) const;

  const std::vector<Resource> resources_;
  const Matcher query_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Resolved> resolved_;
  mutable std::uint64_t catalog_version_ = 0;
  // The resources by the hash of their folded id. Made once the catalog changes.
  mutable std::vector<std::pair<std::uint64_t, const Resource*>> by_hash_;
};

}  // namespace weir::feed
