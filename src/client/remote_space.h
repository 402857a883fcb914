#pragma once

#include <map>
#include <optional>

#include "client/changes.h"
#include "client/client.h"
#include "model/json_writer.h"

namespace weir::client {

// Definitions and history of one namespace on a server. It uses Weir's bulk routes where it finds
// them, and otherwise only what CONNECT and Edge Data Store document. For one thread at a time.
class RemoteSpace {
 public:
  explicit RemoteSpace(const Account& account) : client_(account) {}

  Client& client() { return client_; }
  const Account& account() const { return client_.account(); }
  // Known after the first `describe`.
  bool is_weir() const { return is_weir_.value_or(false); }

  // A stream that is missing, forbidden or unusable.
  struct Refusal {
    std::string id;
    std::string reason;
  };
  struct Described {
    std::vector<RemoteStream> streams;
    std::vector<Refusal> refusals;
  };
  struct Wanted {
    std::vector<std::string> queries;
    std::vector<std::string> ids;
    bool with_tags = false;
    // These may be left out, where each stream costs calls of its own.
    std::function<bool(std::string_view id)> is_known = [](auto) { return false; };
  };
  Result<Described> describe(const Wanted& wanted, const std::stop_token& stop);

  // Equal types are shared. Fails for one that no stream could have.
  Result<RemoteTypePtr> adopt_type(const Json& json);

  // JSON text, by stream id. A stream without events is left out.
  struct LastEvents {
    std::vector<std::pair<std::string, std::string>> events;
    std::vector<Refusal> refusals;
  };
  Result<LastEvents> last_events(std::span<const std::string> ids, const std::stop_token& stop);
  // From an object of id to event.
  static Result<LastEvents> split_last_events(std::string json);

  // A JSON array of some of the next events; of none at the end. Without `past`, from the first.
  Result<std::string> history(const RemoteStream& stream, const std::optional<Key>& past,
                              const std::stop_token& stop);

 private:
  using StreamCall = std::function<Status(Client&, std::size_t index)>;

  Result<Described> describe_in_bulk(const Wanted& wanted, const std::stop_token& stop);
  Result<Described> describe_each(const Wanted& wanted, const std::stop_token& stop);
  Result<std::vector<std::string>> ids_to_describe(const Wanted& wanted,
                                                   const std::stop_token& stop);
  Result<std::vector<Refusal>> call_for_each(std::span<const std::string> ids,
                                             const StreamCall& call);
  void add_described(Stream definition, const Result<RemoteTypePtr>& type,
                     Described& described) const;

  Client client_;
  std::deque<Client> helpers_;
  std::optional<bool> is_weir_;
  std::multimap<std::string, RemoteTypePtr> types_;  // By folded id.
};

// Whether a failure concerns one stream alone, so that the others can go on.
bool is_refusal(const Status& failure);

std::string stream_path(std::string_view id);
// As a member of the object being written.
void write_text_list(JsonWriter& json, std::string_view member, std::span<const std::string> texts);

}  // namespace weir::client
