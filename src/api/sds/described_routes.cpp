#include <set>

#include "api/routes.h"
#include "model/stream_json.h"
#include "model/type_json.h"

namespace weir::api {
namespace {

void write_described(JsonWriter& json, const store::StoredStream& stream) {
  write_stream(json.begin_object().key("Stream"), stream.definition);
  json.member("TypeId", stream.type->id()).key("Metadata").begin_object();
  for (const auto& [key, value] : stream.definition.metadata) json.member(key, value);
  json.end_object().key("Tags").begin_array();
  for (const std::string& tag : stream.definition.tags) json.value(tag);
  json.end_array().end_object();
}

// All that the Stream Reader needs to know about its streams, in one call.
Status describe_streams(Call& call) {
  const Json body = WEIR_TRY(call.json_body());
  const std::vector<std::string> queries = body["queries"].texts();
  const std::vector<std::string> ids = body["ids"].texts();
  WEIR_TRY(body.status());
  constexpr std::size_t kMostQueries = 100;
  if (queries.size() > kMostQueries) return invalid("queries: at most {}", kMostQueries);

  std::vector<store::StreamHandle> streams;
  for (const std::string& query : queries) {
    const Search search = WEIR_TRY(Search::parse(query));
    const auto listing = WEIR_TRY(call.space->catalog(call.principal)).streams();
    std::ranges::move(listing.search(search), std::back_inserter(streams));
  }
  JsonWriter json = call.reply();
  json.begin_object().key("Refused").begin_object();
  for (const std::string& id : ids) {
    const auto stream = WEIR_TRY(call.space->catalog(call.principal))->get_stream(id);
    if (stream.ok()) {
      streams.push_back(*stream);
    } else {
      json.member(id, stream.status().message());
    }
    WEIR_TRY(call.exchange.flush_if_large());
  }
  std::ranges::sort(streams, {}, &store::StoredStream::number);
  streams.erase(std::ranges::unique(streams, {}, &store::StoredStream::number).begin(),
                streams.end());

  json.end_object().key("Types").begin_array();
  std::set<std::uint32_t> written;
  for (const store::StreamHandle& stream : streams) {
    if (written.insert(stream->type->number).second) write_type(json, *stream->type->definition);
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_array().key("Streams").begin_array();
  for (const store::StreamHandle& stream : streams) {
    write_described(json, *stream);
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_array().end_object();
  return {};
}

}  // namespace

Routes described_routes() {
  return {{"POST", "~/Bulk/Streams/Described", describe_streams,
           "Gives the streams that match `queries` or `ids`, with their metadata, tags and types",
           "object -> 200 object"}};
}

}  // namespace weir::api
