#include "api/routes.h"
#include "api/sds/definitions.h"
#include "api/sds/json_patch.h"
#include "base/text.h"

namespace weir::api {
namespace {

Status reply_with_tags(Call& call, const store::StoredStream& stream) {
  call.reply().texts(stream.definition.tags);
  return {};
}

Result<store::StreamHandle> set_tags(Call& call, const std::vector<std::string>& tags) {
  return call.space->edit_stream(call.principal, call.arguments[0], [&](Stream& stream) {
    stream.tags = tags;
    return Status();
  });
}

Status get_tags(Call& call) { return reply_with_tags(call, *WEIR_TRY(stream_in_path(call))); }

Status put_tags(Call& call) {
  const Json json = WEIR_TRY(call.json_body());
  const std::vector<std::string> tags = json.texts();
  WEIR_TRY(json.status());
  return reply_with_tags(call, *WEIR_TRY(set_tags(call, tags)));
}

Status delete_tags(Call& call) {
  WEIR_TRY(set_tags(call, {}));
  return call.no_content();
}

std::string metadata_json(const Stream& stream) {
  Buffer text;
  JsonWriter json(text);
  json.begin_object();
  for (const auto& [key, value] : stream.metadata) json.member(key, value);
  json.end_object();
  return text.str();
}

Status reply_with_metadata(Call& call, const store::StoredStream& stream) {
  const std::string document = metadata_json(stream.definition);
  tag_reply(call, document);
  call.exchange.reply().append(document);
  return {};
}

// `replacement(document)` gives the new metadata.
template <typename Replacement>
Result<store::StreamHandle> set_metadata(Call& call, Replacement replacement) {
  return call.space->edit_stream(call.principal, call.arguments[0], [&](Stream& stream) -> Status {
    const std::string document = metadata_json(stream);
    WEIR_TRY(check_if_match(call, document));
    const Json json = WEIR_TRY(replacement(document));
    stream.metadata.clear();
    for (const auto& [key, value] : json.members())
      stream.metadata.emplace_back(key, value.scalar_text());
    return json.status();
  });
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

Status get_metadata_changes(Call& call) {
  const store::StreamHandle stream = WEIR_TRY(stream_in_path(call));
  JsonWriter json = call.reply();
  json.begin_object();
  for (std::size_t i = 0; i < stream->metadata_changes.size(); ++i) {
    const auto& [key, value] = stream->definition.metadata[i];
    const auto& [time, client_id] = stream->metadata_changes[i];
    json.key(key)
        .begin_object()
        .member("Value", value)
        .key("ChangeData")
        .begin_object()
        .member("Timestamp", time);
    json.member("CreatorId", client_id)
        .member("CreatorType", static_cast<int>(Trustee::Kind::kClient))
        .end_object()
        .end_object();
  }
  json.end_object();
  return {};
}

Status put_metadata(Call& call) {
  Result<Json> body = WEIR_TRY(call.json_body());
  return reply_with_metadata(
      call, *WEIR_TRY(set_metadata(call, [&](std::string_view /*old*/) { return body; })));
}

Status patch_metadata(Call& call) {
  const Json patch = WEIR_TRY(call.json_body());
  // The reply, and a `test`, show what is there.
  WEIR_TRY(stream_in_path(call));
  return reply_with_metadata(
      call,
      *WEIR_TRY(set_metadata(call, [&](std::string_view old) { return apply_patch(old, patch); })));
}

Status delete_metadata(Call& call) {
  WEIR_TRY(
      set_metadata(call, [](std::string_view /*old*/) { return Result<Json>(Json::parse("{}")); }));
  return call.no_content();
}

}  // namespace

Routes metadata_routes() {
  return {
      {"GET", "~/Streams/{streamId}/Tags", get_tags, "Gets a stream's tags", "-> 200 string[]"},
      {"PUT", "~/Streams/{streamId}/Tags", put_tags, "Replaces a stream's tags",
       "string[] -> 200 string[]"},
      {"DELETE", "~/Streams/{streamId}/Tags", delete_tags, "Removes a stream's tags", "-> 204"},
      {"GET", "~/Streams/{streamId}/Metadata", get_metadata, "Gets a stream's metadata",
       "-> 200 Metadata"},
      {"GET", "~/Streams/{streamId}/Metadata/{key}", get_metadata_value,
       "Gets one value of the metadata", "-> 200 string"},
      {"PUT", "~/Streams/{streamId}/Metadata", put_metadata, "Replaces a stream's metadata",
       "Metadata -> 200 Metadata"},
      {"PATCH", "~/Streams/{streamId}/Metadata", patch_metadata,
       "Changes the metadata by JSON Patch", "PatchOperation[] -> 200 Metadata"},
      {"DELETE", "~/Streams/{streamId}/Metadata", delete_metadata, "Removes a stream's metadata",
       "-> 204"},
      {"GET", "~/Streams/{streamId}/ChangeData/Metadata", get_metadata_changes,
       "Says who last changed each value, and when"},
  };
}

}  // namespace weir::api
