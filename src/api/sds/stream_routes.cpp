#include "api/routes.h"
#include "api/sds/definitions.h"
#include "model/stream_json.h"

namespace weir::api {
namespace {

using IfExists = store::Namespace::IfExists;

Status reply_with_stream(Call& call, const store::StoredStream& stream, int status = 200) {
  JsonWriter json = call.reply(status);
  write_stream(json, stream.definition);
  return {};
}

Status list_streams(Call& call) {
  const Search search = WEIR_TRY(search_in_query(call));
  const auto streams = WEIR_TRY(call.space->catalog(call.principal))->search_streams(search);
  return reply_with_list(
      call, streams,
      [](const store::StreamHandle& stream) -> const Stream& { return stream->definition; },
      write_stream);
}

Status get_stream(Call& call) { return reply_with_stream(call, *WEIR_TRY(stream_in_path(call))); }

Status define_stream(Call& call, IfExists if_exists) {
  Stream stream = WEIR_TRY(read_stream(WEIR_TRY(call.json_body())));
  WEIR_TRY(adopt_path_id(call, stream.id));
  const auto [stored, created] =
      WEIR_TRY(call.space->create_stream(call.principal, stream, if_exists));
  if (!created && if_exists == IfExists::kReplaceDefinition) return call.no_content();
  return reply_with_stream(call, *stored, created ? 201 : 200);
}

Status delete_stream(Call& call) {
  WEIR_TRY(call.space->delete_stream(call.principal, call.arguments[0]));
  return call.no_content();
}

template <typename Member>
Result<store::StreamHandle> replace_member(Call& call, Member Stream::* member,
                                           const Member& value) {
  return call.space->edit_stream(call.principal, call.arguments[0],
                                 [&](Stream& stream) { stream.*member = value; });
}

template <auto Member>
Status clear_member(Call& call) {
  WEIR_TRY(replace_member(call, Member, {}));
  return call.no_content();
}

Status reply_with_tags(Call& call, const store::StoredStream& stream) {
  JsonWriter json = call.reply();
  json.begin_array();
  for (const std::string& tag : stream.definition.tags) json.value(tag);
  json.end_array();
  return {};
}

Status get_tags(Call& call) { return reply_with_tags(call, *WEIR_TRY(stream_in_path(call))); }

Status put_tags(Call& call) {
  const Json json = WEIR_TRY(call.json_body());
  const std::vector<std::string> tags = json.texts();
  WEIR_TRY(json.status());
  return reply_with_tags(call, *WEIR_TRY(replace_member(call, &Stream::tags, tags)));
}

Status reply_with_metadata(Call& call, const store::StoredStream& stream) {
  JsonWriter json = call.reply();
  json.begin_object();
  for (const auto& [key, value] : stream.definition.metadata) json.member(key, value);
  json.end_object();
  return {};
}

Status get_metadata(Call& call) {
  return reply_with_metadata(call, *WEIR_TRY(stream_in_path(call)));
}

Status get_metadata_value(Call& call) {
  const store::StreamHandle stream = WEIR_TRY(stream_in_path(call));
  for (const auto& [key, value] : stream->definition.metadata) {
    if (!same_name(key, call.arguments[1])) continue;
    call.reply().value(value);
    return {};
  }
  return error(Code::kNotFound, "stream {} has no metadata key {}", quote(stream->id()),
               quote(call.arguments[1]));
}

Status put_metadata(Call& call) {
  const Json json = WEIR_TRY(call.json_body());
  Metadata metadata;
  for (const auto& [key, value] : json.members()) metadata.emplace_back(key, value.scalar_text());
  WEIR_TRY(json.status());
  return reply_with_metadata(call, *WEIR_TRY(replace_member(call, &Stream::metadata, metadata)));
}

}  // namespace

Routes stream_routes() {
  return {
      {"GET", "~/Streams", list_streams},
      {"GET", "~/Streams/{}", get_stream},
      {"POST", "~/Streams/{}",
       [](Call& call) { return define_stream(call, IfExists::kMustMatch); }},
      {"PUT", "~/Streams/{}",
       [](Call& call) { return define_stream(call, IfExists::kReplaceDefinition); }},
      {"DELETE", "~/Streams/{}", delete_stream},
      {"GET", "~/Streams/{}/Tags", get_tags},
      {"PUT", "~/Streams/{}/Tags", put_tags},
      {"DELETE", "~/Streams/{}/Tags", clear_member<&Stream::tags>},
      {"GET", "~/Streams/{}/Metadata", get_metadata},
      {"GET", "~/Streams/{}/Metadata/{}", get_metadata_value},
      {"PUT", "~/Streams/{}/Metadata", put_metadata},
      {"DELETE", "~/Streams/{}/Metadata", clear_member<&Stream::metadata>},
  };
}

}  // namespace weir::api
