#pragma once

#include "cli/listing.h"

namespace weir::cli {

// The options by which a command picks streams. With none of them, it picks all.
class StreamChoice {
 public:
  // The result lives as long as the command's action.
  static const StreamChoice& declare(const HubCommand& command);

  bool is_given() const { return !query_.empty() || !ids_.empty(); }
  const std::vector<std::string>& ids() const { return ids_; }
  // Nothing if only ids were given.
  std::optional<std::string> query() const;

  // Their SdsStream objects, once each. An id that names no stream is an error.
  Result<std::vector<Json>> fetch(client::Client& hub) const;

  // A new signup that follows them, with its first bookmark.
  Result<Json> sign_up(client::Client& hub, std::string_view name) const;

 private:
  std::string query_;
  std::vector<std::string> ids_;
};

}  // namespace weir::cli
