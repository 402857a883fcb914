#pragma once

#include <memory>
#include <string_view>

#include "base/status.h"
#include "model/stream.h"
#include "model/type.h"

namespace weir {

struct SearchNode;
class SearchTexts;

// A query in the SDS search language, which docs/search.md describes. Immutable and cheap to
// copy. The default matches everything.
class Search {
 public:
  // What a term without a field name is compared with.
  enum class BareTerms { kEveryField, kIdOnly };

  Search() = default;
  // The error names the cause and the character at which it was found.
  static Result<Search> parse(std::string_view query, BareTerms bare = BareTerms::kEveryField);

  bool matches(const Stream& stream) const;
  bool matches(const Type& type) const;
  // For each row, whether it matches.
  std::vector<char> matches(const SearchTexts& texts) const;
  bool matches_everything() const { return root_ == nullptr; }

 private:
  explicit Search(std::shared_ptr<const SearchNode> root) : root_(std::move(root)) {}

  std::shared_ptr<const SearchNode> root_;
};

}  // namespace weir
