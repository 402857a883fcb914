#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/search.h"

namespace weir::push {

// No query matches these, or a job's status tags would keep every job busy.
inline constexpr std::string_view kStatusTagPrefix = "weir.job.";

// Which streams a job is for: those listed, those that match its query, and tags that name it.
struct Membership {
  std::string job;
  std::vector<std::string> listed;
  std::optional<Search> query;
  std::string query_text;
  bool is_default = false;  // The query stands in for one that the user left out.

  Status select(std::string text);
  void drop_query();

  // Apart from those that are listed.
  bool matches(const Stream& stream) const;
  bool includes(const Stream& stream) const;
  bool is_only_named_tags() const { return !query && listed.empty(); }

  std::string encode() const;
  static Result<Membership> decode(std::string job, std::string_view stored);
};

}  // namespace weir::push
