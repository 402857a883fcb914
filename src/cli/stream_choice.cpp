#include "cli/stream_choice.h"

#include <set>

#include "client/selection.h"

namespace weir::cli {

const StreamChoice& StreamChoice::declare(const HubCommand& command) {
  auto& choice = command->keep<StreamChoice>();
  command
      ->option("QUERY,--search", choice.query_,
               "A whole id, name or other value; or a search such as 'pump*'. Default: all")
      .option("--stream ID", choice.ids_, "A stream by its id; may be repeated");
  return choice;
}

std::optional<std::string> StreamChoice::query() const {
  if (query_.empty()) return ids_.empty() ? std::optional("*") : std::nullopt;
  return client::picker_query(query_);
}

Result<std::vector<Json>> StreamChoice::fetch(client::Client& hub) const {
  constexpr std::size_t kPageSize = 50'000;
  std::vector<Json> streams;
  if (const auto search = query())
    streams =
        WEIR_TRY(fetch_all(hub, "~/Streams?query=" + link::percent_encode(*search), kPageSize));
  if (ids_.empty()) return streams;
  std::set<std::string> present;
  for (const Json& stream : streams) present.insert(stream["Id"].text());
  for (const std::string& id : ids_) {
    Json stream = WEIR_TRY(hub.call_for_json("GET", "~/Streams/" + link::percent_encode(id)));
    if (present.insert(stream["Id"].text()).second) streams.push_back(std::move(stream));
  }
  return streams;
}

Result<Json> StreamChoice::sign_up(client::Client& hub, std::string_view name) const {
  const Json created = WEIR_TRY(hub.call_for_json(
      "POST", "~/signups", json_object([&](JsonWriter& json) {
        json.member("name", name).member("resourceType", "Stream").key("resourceIds").texts(ids_);
        if (const auto search = query()) json.member("query", *search);
      })));
  return hub.call_for_json("GET", "~/signups/" + created["id"].text());
}

}  // namespace weir::cli
