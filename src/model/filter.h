#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "model/layout.h"

// The language of ?filter=, which docs/reads.md describes. A filter keeps room for its work, so
// it is for one thread at a time.
namespace weir {

namespace filter {
struct Node;
}

inline constexpr std::size_t kFilterDepth = 64;
inline constexpr std::size_t kFilterTerms = 2000;
inline constexpr std::size_t kFilterTextBytes = 4 * limits::kMiB;

// Tests events. Names are the ids of properties, and text is compared as it is written.
class EventFilter {
 public:
  // `layout` must outlive the filter.
  static Result<EventFilter> parse(std::string_view text, const Layout& layout);

  // Replaces `picked` with those of the rows that pass.
  Status select(const Rows& rows, std::size_t begin, std::size_t end,
                std::vector<std::uint32_t>& picked) const;

 private:
  const Layout* layout_ = nullptr;
  std::vector<std::vector<const Field*>> members_;  // Each from the outermost object inward.
  std::shared_ptr<filter::Node> root_;
};

// Tests a Type, Stream, StreamView, Unit or Quantity. Names are the members of its JSON, and
// letter case never matters. An empty text lets everything pass.
template <typename Object>
class ListFilter {
 public:
  static Result<ListFilter> parse(std::string_view text);

  Result<bool> matches(const Object& object) const;

 private:
  std::shared_ptr<filter::Node> root_;
};

}  // namespace weir
