#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/clock.h"
#include "base/hash.h"
#include "client/event_decoder.h"
#include "client/progress.h"
#include "client/raw_json.h"
#include "client/remote_signup.h"
#include "client/selection.h"

namespace weir::client {

struct FollowOptions {
  // Without it, every poll gives last values.
  bool change_broker = true;
  // For a copy. Streams have their tags, and one that joins later starts with its history.
  bool is_mirror = false;
  // Start with the history from this time on, rather than with last values.
  std::optional<Time> backfill_from;
  // A poll asks for no further page once it has this many.
  std::size_t most_events = 500'000;
  // How long a poll of Weir may wait for a change.
  Ticks wait{};
};

// Follows the chosen streams of one namespace. A poll counts only once it is confirmed; until then
// the next one starts from the same place.
class Follower {
 public:
  Follower(const Account& account, const FollowOptions& options, const Clock& clock)
      : space_(account), options_(options), clock_(clock) {}

  const Account& account() const { return space_.account(); }
  bool is_weir() const { return space_.is_weir(); }
  // Those that have ever been found.
  std::vector<const RemoteStream*> streams() const;
  const std::vector<std::string>& warnings() const { return warnings_; }

  Status restore(const Json& saved);
  void save(JsonWriter& json) const { write_progress(json, confirmed_); }

  // Adds the streams that `part` chooses. Those that it no longer does stay, unless `only_these`:
  // a deleted stream matches no search, yet its removal is still to be read.
  Status select(const SelectionPart& part, bool only_these, const std::stop_token& stop);

  // As the reader's.
  bool start_over(const std::function<bool(const RemoteStream&)>& is_wanted);

  Status poll(Changes& changes, const std::stop_token& stop);
  void confirm();

  Status delete_signup(const std::stop_token& stop);

 private:
  using Followed = Progress::Followed;
  using Need = Progress::Need;

  // follower.cpp: the streams and the signup.
  std::optional<std::size_t> place_of(std::string_view id) const;
  Followed& follow(const std::string& id);
  void drop_all_but(const std::vector<bool>& is_chosen);
  void define(Followed& followed, RemoteStream stream);
  void refuse(Followed& followed, std::string_view reason);
  Status describe_again(Progress& progress, const std::vector<std::string>& ids,
                        const std::stop_token& stop);
  void fall_behind(Followed& followed) const;
  void warn(std::string warning);
  Status sign_up(const std::stop_token& stop);
  Status note_gap(std::string_view cause, const std::stop_token& stop);

  // follower_reads.cpp: one poll, which changes only `pending_`.
  Status read(Changes& changes, const std::stop_token& stop);
  Status read_last_values(Changes& changes, const std::stop_token& stop);
  Status read_history(Followed& followed, Changes& changes, const std::stop_token& stop);
  Status read_updates(Changes& changes, const std::stop_token& stop);
  Status add_page(const UpdatesPage& page, Changes& changes, const std::stop_token& stop);
  // With `only_gaps`, it looks only for streams that were read before and can be read again.
  Status check_access(bool only_gaps, const std::stop_token& stop);
  void finish_decoding(EventDecoder decoder, Changes& changes);
  void note_keys(const Changes& changes, std::size_t from);

  RemoteSpace space_;
  const FollowOptions& options_;
  const Clock& clock_;
  std::deque<RemoteStream> definitions_;
  // Into the streams of either progress, by folded id.
  boost::unordered_flat_map<std::string, std::size_t, TextHash, std::equal_to<>> places_;
  Progress confirmed_;
  Progress pending_;
  std::vector<std::string> warnings_;
  bool has_selected_ = false;
  std::optional<Time> access_checked_;
};

}  // namespace weir::client
