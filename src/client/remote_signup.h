#pragma once

#include <span>

#include "client/remote_space.h"

namespace weir::client {

// The Change Broker's calls on one signup. Those that find it, or the bookmark, to be expired or
// gone fail with kGone.
class RemoteSignup {
 public:
  static Result<std::string> create(Client& client, std::span<const std::string> stream_ids,
                                    const std::stop_token& stop);

  RemoteSignup(Client& client, std::string_view id, std::stop_token stop);

  // Waits until it is active, and gives the first bookmark.
  Result<std::string> activate();
  Status edit(std::span<const std::string> add, std::span<const std::string> remove);
  Result<std::vector<std::string>> inaccessible_ids();
  // One page, as JSON. Only Weir can `wait` for a change.
  Result<std::string> updates(std::string_view bookmark, bool is_weir, Ticks wait);

  // Only on Weir: the last values, and the bookmark at exactly that point.
  struct Snapshot {
    RemoteSpace::LastEvents last;
    std::string bookmark;
  };
  Result<Snapshot> snapshot();

  // Tries only once: a signup that is left behind expires by itself.
  Status remove();

 private:
  Result<std::string> call(std::string method, const std::string& rest, std::string_view body = "");

  Client& client_;
  std::string path_;
  std::stop_token stop_;
};

}  // namespace weir::client
