#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "model/search.h"
#include "store/catalog/catalog.h"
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
    bool includes(StreamNumber stream, const store::Position& commit) const {
      const auto found = since_.find(index_of(stream));
      return found != since_.end() && (found->second == nullptr || *found->second < commit);
    }
    const store::StreamSpan& span() const { return span_; }

   private:
    friend class Selection;
    // Points into the selection's resources; null for a match of the query.
    boost::unordered_flat_map<std::uint32_t, const store::Position*> since_;
    store::StreamSpan span_;
    std::uint64_t catalog_version_ = 0;
  };

  using Matcher = std::function<bool(const Stream&)>;

  explicit Selection(std::vector<Resource> resources, Matcher query = {})
      : resources_(std::move(resources)), query_(std::move(query)) {}
  Selection(std::vector<Resource> resources, const std::optional<Search>& query)
      : Selection(std::move(resources),
                  query ? [search = *query](const Stream& stream) { return search.matches(stream); }
                        : Matcher()) {}

  const std::vector<Resource>& resources() const { return resources_; }
  // Valid while the selection lives. Costs nothing unless the catalog has changed.
  std::shared_ptr<const Resolved> resolve(const store::Catalog& catalog) const;

 private:
  const std::vector<Resource> resources_;
  const Matcher query_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Resolved> resolved_ = std::make_shared<Resolved>();
};

}  // namespace weir::feed
