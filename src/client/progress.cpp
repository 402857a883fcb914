#include "client/progress.h"

#include "model/type_json.h"

namespace weir::client {
namespace {

constexpr auto kNeedNames = std::to_array<std::string_view>({"nothing", "last", "history"});

}  // namespace

void write_progress(JsonWriter& json, const Progress& progress) {
  json.member("signup", progress.signup).member("bookmark", progress.bookmark);
  if (progress.polled) json.member("polled", *progress.polled);
  write_text_list(json, "dropped", progress.dropped_ids);

  std::map<const RemoteType*, std::size_t> numbers;
  std::vector<const Type*> types;
  json.key("streams").begin_array();
  for (const auto& [id, stream, highest, need, is_signed_up, is_refused] : progress.streams) {
    json.begin_object().member("id", id);
    if (stream != nullptr) {
      const auto [entry, is_new] = numbers.emplace(stream->type.get(), types.size());
      if (is_new) types.push_back(stream->type->definition.get());
      json.member("type", entry->second);
      if (highest) json.member("key", stream->layout().key().format(*highest));
    }
    if (need != Progress::Need::kNothing) {
      json.member("need", kNeedNames.at(static_cast<std::size_t>(need)));
    }
    if (!is_signed_up) json.member("new", true);
    if (is_refused) json.member("refused", true);
    json.end_object();
  }
  json.end_array().key("types").begin_array();
  for (const Type* type : types) write_type(json, *type);
  json.end_array();
}

Result<Progress> read_progress(const Json& json, RemoteSpace& space,
                               std::deque<RemoteStream>& definitions) {
  Progress progress{.dropped_ids = json["dropped"].texts(),
                    .signup = json["signup"].text(),
                    .bookmark = json["bookmark"].text()};
  if (const auto polled = parse_time(json["polled"].text())) progress.polled = polled->utc;
  std::vector<RemoteTypePtr> types;
  for (const Json& type : json["types"].items()) types.push_back(WEIR_TRY(space.adopt_type(type)));

  const Account& account = space.account();
  for (const Json& item : json["streams"].items()) {
    Progress::Followed& followed = progress.streams.emplace_back(item["id"].text());
    followed.need = static_cast<Progress::Need>(item["need"].choice(kNeedNames).value_or(0));
    followed.is_signed_up = !item["new"].boolean();
    followed.is_refused = item["refused"].boolean();
    if (!item["type"].present()) continue;
    const auto number = static_cast<std::size_t>(item["type"].integer());
    if (number >= types.size()) return invalid("a stream's type is missing");
    followed.stream = &definitions.emplace_back(
        Stream{.id = followed.id, .type_id = types[number]->definition->id}, types[number],
        account.tenant, account.space);
    // A key that does not read back only makes a gap be filled from further back.
    const Result<Key> key = types[number]->layout.key().parse(item["key"].text());
    if (item["key"].present() && key.ok()) followed.highest = *key;
  }
  WEIR_TRY(json.status());
  return progress;
}

}  // namespace weir::client
