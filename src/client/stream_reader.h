#pragma once

#include "client/follower.h"

namespace weir::client {

struct ReaderOptions {
  Account account;
  Selection selection;
  FollowOptions follow;
  // How often to look for streams that have come to match. Without it, only at the first poll.
  std::optional<Ticks> rescan;
};

// Reads chosen streams from CONNECT, Edge Data Store or Weir: first their last values, and then
// what has changed. Making one opens no connection. For one thread at a time.
class StreamReader {
 public:
  StreamReader(ReaderOptions options, const Clock& clock);
  StreamReader(const StreamReader&) = delete;

  // Before the first poll: goes on from where `state()` was taken.
  Status restore(std::string_view state);
  // As of the last confirmed poll. It holds no secret.
  std::string state() const;

  // Fails if no stream at all can be found. Until `confirm`, the next poll gives the same again.
  Result<Changes> poll(const std::stop_token& stop = {});
  // After a poll that succeeded, once its changes are in safe hands.
  void confirm();

  // In place of `confirm`: has the next poll give the history of these streams anew. False if none
  // of them had given an event before.
  bool start_over(const std::function<bool(const RemoteStream&)>& is_wanted);

  // Looks for the streams, as the first poll does by itself.
  Status select(const std::stop_token& stop = {});
  std::vector<const RemoteStream*> streams() const;
  // Whether a poll waits for a change by itself, so that its caller need not pause.
  bool waits() const;

  // Deletes the signups.
  Status close(const std::stop_token& stop = {});

 private:
  Follower& follower_for(const Account& account);

  ReaderOptions options_;
  const Clock& clock_;
  std::string selection_mark_;
  std::optional<Json> saved_;  // Until the first selection has taken it up.
  std::string saved_text_;
  std::optional<Time> selected_;
  std::deque<Follower> followers_;
};

}  // namespace weir::client
