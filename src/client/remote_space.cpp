#include "client/remote_space.h"

#include <set>
#include <thread>

#include "base/text.h"
#include "client/raw_json.h"
#include "client/retry.h"
#include "client/selection.h"
#include "model/stream_json.h"
#include "model/type_json.h"

namespace weir::client {
namespace {

using link::percent_encode;

constexpr std::size_t kCallsAtOnce = 6;
constexpr std::size_t kEventsPerHistoryCall = 50'000;

Metadata read_metadata(const Json& json) {
  Metadata metadata;
  for (const auto& [key, value] : json.members()) metadata.emplace_back(key, value.scalar_text());
  return metadata;
}

// Those who read through a community may be denied these, and still read the stream.
Result<Json> read_extra(Client& client, const std::string& path, const std::stop_token& stop) {
  Result<Json> json = call_patiently_for_json(client, {.url = path}, stop);
  if (is_refusal(json.status())) return Json::parse("{}")["absent"];
  return json;
}

}  // namespace

bool is_refusal(const Status& failure) {
  return failure.code() == Code::kNotFound || failure.code() == Code::kForbidden;
}

std::string stream_path(std::string_view id) { return "~/Streams/" + percent_encode(id); }

void write_text_list(JsonWriter& json, std::string_view member,
                     std::span<const std::string> texts) {
  json.key(member).begin_array();
  for (const std::string& text : texts) json.value(text);
  json.end_array();
}

Result<RemoteTypePtr> RemoteSpace::adopt_type(const Json& json) {
  Type type = WEIR_TRY(read_type(json, [](auto) { return nullptr; }));
  WEIR_TRY(check_type(type));
  if (key_properties(type).empty()) return invalid("type {} has no key", quote(type.id));
  const std::string id = fold_case(type.id);
  for (auto [known, end] = types_.equal_range(id); known != end; ++known) {
    if (same_definition(*known->second->definition, type)) return known->second;
  }
  auto adopted = std::make_shared<const RemoteType>(std::make_shared<const Type>(std::move(type)));
  return types_.emplace(id, std::move(adopted))->second;
}

void RemoteSpace::add_described(Stream definition, const Result<RemoteTypePtr>& type,
                                Described& described) const {
  const Account& account = client_.account();
  if (type.ok()) {
    described.streams.push_back({std::move(definition), *type, account.tenant, account.space});
  } else {
    described.refusals.push_back(
        {definition.id, fmt::format("its type cannot be used: {}", type.status().message())});
  }
}

Result<RemoteSpace::Described> RemoteSpace::describe(const Wanted& wanted,
                                                     const std::stop_token& stop) {
  if (is_weir_.value_or(true)) {
    Result<Described> described = describe_in_bulk(wanted, stop);
    if (described.ok()) is_weir_ = true;
    if (is_weir_ || described.status().code() == Code::kUnavailable) return described;
  }
  // Another server may refuse an unknown route in any way. A real mistake shows again here.
  Described described = WEIR_TRY(describe_each(wanted, stop));
  if (!described.streams.empty()) is_weir_ = false;
  return described;
}

Result<RemoteSpace::Described> RemoteSpace::describe_in_bulk(const Wanted& wanted,
                                                             const std::stop_token& stop) {
  Buffer body;
  JsonWriter json(body);
  write_text_list(json.begin_object(), "queries", wanted.queries);
  write_text_list(json, "ids", wanted.ids);
  json.end_object();
  const Json reply = WEIR_TRY(call_patiently_for_json(
      client_, {"POST", "~/Bulk/Streams/Described", {}, body.view()}, stop));

  std::map<std::string, Result<RemoteTypePtr>> types;
  for (const Json& type : reply["Types"].items())
    types.emplace(type["Id"].text(), adopt_type(type));
  Described described;
  for (const Json& item : reply["Streams"].items()) {
    Result<Stream> stream = read_stream(item["Stream"]);
    WEIR_TRY(garbled(stream.status()));
    stream->metadata = read_metadata(item["Metadata"]);
    if (wanted.with_tags) stream->tags = item["Tags"].texts();
    const auto type = types.find(item["TypeId"].text());
    if (type == types.end())
      return garbled(invalid("the type of {} is missing", quote(stream->id)));
    add_described(*std::move(stream), type->second, described);
  }
  for (const auto& [id, reason] : reply["Refused"].members()) {
    described.refusals.push_back({id, reason.text()});
  }
  WEIR_TRY(garbled(reply.status()));
  return described;
}

Result<std::vector<std::string>> RemoteSpace::ids_to_describe(const Wanted& wanted,
                                                              const std::stop_token& stop) {
  std::vector<std::string> ids;
  std::set<std::string> seen;
  const auto add = [&](const std::string& id) {
    if (seen.insert(fold_case(id)).second && !wanted.is_known(id)) ids.push_back(id);
  };
  for (const std::string& query : wanted.queries) {
    WEIR_TRY(for_each_listed(client_, "~/Streams?orderby=id&query=" + percent_encode(query) + "&",
                             stop, [&](const Json& stream) { add(stream["Id"].text()); }));
  }
  std::ranges::for_each(wanted.ids, add);
  return ids;
}

Result<RemoteSpace::Described> RemoteSpace::describe_each(const Wanted& wanted,
                                                          const std::stop_token& stop) {
  const std::vector<std::string> ids = WEIR_TRY(ids_to_describe(wanted, stop));
  // A community's readers get at a type only through the resolved stream.
  const bool is_shared = !client_.account().community.empty();
  std::vector<std::optional<Stream>> streams(ids.size());
  std::vector<std::optional<Json>> types(ids.size());
  Described described;
  described.refusals = WEIR_TRY(call_for_each(ids, [&](Client& client, std::size_t at) -> Status {
    const std::string path = stream_path(ids[at]);
    const Json json = WEIR_TRY(
        call_patiently_for_json(client, {.url = is_shared ? path + "/Resolved" : path}, stop));
    Stream stream = WEIR_TRY(read_stream(json));
    if (is_shared) types[at] = json["Type"];
    stream.metadata = read_metadata(WEIR_TRY(read_extra(client, path + "/Metadata", stop)));
    if (wanted.with_tags) stream.tags = WEIR_TRY(read_extra(client, path + "/Tags", stop)).texts();
    streams[at] = std::move(stream);
    return {};
  }));

  std::map<std::string, Result<RemoteTypePtr>> adopted;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (!streams[at]) continue;
    const std::string type_id = fold_case(streams[at]->type_id);
    if (!adopted.contains(type_id)) {
      const Result<Json> type =
          types[at]
              ? *types[at]
              : call_patiently_for_json(client_, {.url = stream_path(ids[at]) + "/Type"}, stop);
      if (!type.ok() && !is_refusal(type.status())) return type.status();
      adopted.emplace(type_id, type.ok() ? adopt_type(*type) : type.status());
    }
    add_described(*std::move(streams[at]), adopted.at(type_id), described);
  }
  return described;
}

// A few at a time, since each call to a cloud mostly waits.
Result<std::vector<RemoteSpace::Refusal>> RemoteSpace::call_for_each(
    std::span<const std::string> ids, const StreamCall& call) {
  std::vector<Status> outcomes(ids.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&](Client* client) {
    for (std::size_t at = 0; (at = next++) < ids.size();) {
      outcomes[at] = call(*client, at);
      if (!outcomes[at].ok() && !is_refusal(outcomes[at])) next = ids.size();
    }
  };
  {
    // Each needs a login of its own, which only a good many calls repay.
    const std::size_t helpers = std::min(kCallsAtOnce - 1, ids.size() / 8);
    while (helpers_.size() < helpers) helpers_.emplace_back(client_.account());
    std::vector<std::jthread> threads;
    while (threads.size() < helpers) threads.emplace_back(work, &helpers_[threads.size()]);
    work(&client_);
  }
  std::vector<Refusal> refusals;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (outcomes[at].ok()) continue;
    if (!is_refusal(outcomes[at])) return outcomes[at].with_context("stream " + quote(ids[at]));
    refusals.push_back({ids[at], std::string(outcomes[at].message())});
  }
  return refusals;
}

Result<RemoteSpace::LastEvents> RemoteSpace::split_last_events(std::string json) {
  const auto members = split_object(json);
  WEIR_TRY(garbled(members.status()));
  LastEvents last;
  for (const auto& [id, event] : *members) last.events.emplace_back(id, event);
  return last;
}

Result<RemoteSpace::LastEvents> RemoteSpace::last_events(std::span<const std::string> ids,
                                                         const std::stop_token& stop) {
  if (is_weir()) {
    Buffer body;
    JsonWriter json(body);
    write_text_list(json.begin_object(), "ids", ids);
    json.end_object();
    return split_last_events(
        WEIR_TRY(call_patiently(client_, {"POST", "/weir/v1/last", {}, body.view()}, stop)));
  }
  LastEvents last;
  last.events.resize(ids.size());
  last.refusals = WEIR_TRY(call_for_each(ids, [&](Client& client, std::size_t at) -> Status {
    const std::string event =
        WEIR_TRY(call_patiently(client, {.url = stream_path(ids[at]) + "/Data/Last"}, stop));
    last.events[at] = {ids[at], std::string(trim(event))};
    return {};
  }));
  std::erase_if(last.events, [](auto& one) { return one.second.empty() || one.second == "null"; });
  return last;
}

Result<std::string> RemoteSpace::history(const RemoteStream& stream, const std::optional<Key>& past,
                                         const std::stop_token& stop) {
  const std::string data = stream_path(stream.id()) + "/Data";
  if (past) {
    const std::string path =
        fmt::format("{}?startIndex={}&boundaryType=Inside&count={}", data,
                    percent_encode(stream.layout().key().format(*past)), kEventsPerHistoryCall);
    return call_patiently(client_, {.url = path}, stop);
  }
  const std::string first = WEIR_TRY(call_patiently(client_, {.url = data + "/First"}, stop));
  return trim(first) == "null" ? "[]" : "[" + first + "]";
}

}  // namespace weir::client
