#pragma once

#include <optional>

#include "client/remote_space.h"

namespace weir::client {

// How far a reader has come in one namespace. It is all that a restart needs.
struct Progress {
  // What is still to be read of a stream, apart from its changes.
  enum class Need { kNothing, kLastValue, kHistory };

  struct Followed {
    std::string id;
    const RemoteStream* stream = nullptr;  // Null until it has been described.
    std::optional<Key> highest;            // Of the events handed on.
    Need need = Need::kNothing;
    bool is_signed_up = false;
    bool is_refused = false;  // And reported as that.
  };

  std::vector<Followed> streams;
  std::vector<std::string> dropped_ids;  // Still in the signup.
  std::string signup;
  std::string bookmark;  // Empty until the signup is active.
  std::optional<Time> polled;
};

// With the streams' types, so that changes stay readable after a stream is retyped or deleted.
void write_progress(JsonWriter& json, const Progress& progress);
// The streams are put into `definitions`, with nothing but their id and type.
Result<Progress> read_progress(const Json& json, RemoteSpace& space,
                               std::deque<RemoteStream>& definitions);

}  // namespace weir::client
