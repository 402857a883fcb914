#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace weir::api {

// Decodes each segment, with + as itself, and ignores a trailing slash.
Result<std::vector<std::string>> parse_path(std::string_view path);

// A query string or form body. Names match in any letter case, and an empty value is absent.
class Query {
 public:
  static Result<Query> parse(std::string_view text);

  std::optional<std::string_view> get(std::string_view name) const;
  // Empty values included.
  std::vector<std::string_view> all(std::string_view name) const;

  const std::vector<std::pair<std::string, std::string>>& pairs() const { return pairs_; }

  Result<bool> boolean(std::string_view name, bool otherwise) const;
  Result<std::size_t> number(std::string_view name, std::size_t otherwise, std::size_t most) const;

 private:
  std::vector<std::pair<std::string, std::string>> pairs_;
};

}  // namespace weir::api
