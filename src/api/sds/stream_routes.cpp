#include "api/http/error_reply.h"
#include "api/routes.h"
#include "api/sds/definitions.h"
#include "api/sds/list.h"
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
  return reply_with_list(call, &store::CatalogView::streams, write_stream);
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

TypePtr with_overrides(const Type& type, const Stream& stream) {
  auto resolved = std::make_shared<Type>(type);
  if (type.base) resolved->base = with_overrides(*type.base, stream);
  const bool is_discrete = type.interpolation == Interpolation::kDiscrete;
  if (!is_discrete) resolved->interpolation = stream.interpolation.value_or(type.interpolation);
  resolved->extrapolation = stream.extrapolation.value_or(type.extrapolation);
  for (Property& property : resolved->properties) {
    for (const PropertyOverride& change : stream.overrides) {
      if (!same_name(change.property_id, property.id)) continue;
      if (!change.uom.empty()) property.uom = change.uom;
      if (change.interpolation && !is_discrete) property.interpolation = change.interpolation;
    }
  }
  return resolved;
}

void write_resolved(JsonWriter& json, const store::StoredStream& stream) {
  write_stream_members(json.begin_object(), stream.definition, Spelling::kNames);
  write_type(json.member("Resolved", true).key("Type"),
             *with_overrides(stream.type->described(), stream.definition), Spelling::kNames);
  json.end_object();
}

Status get_resolved(Call& call) {
  JsonWriter json = call.reply();
  write_resolved(json, *WEIR_TRY(stream_in_path(call)));
  return {};
}

Status get_many_resolved(Call& call) {
  const Json body = WEIR_TRY(call.json_body());
  const std::vector<std::string> ids = body.texts();
  WEIR_TRY(body.status());
  std::vector<std::pair<std::string_view, Status>> failures;
  JsonWriter json = call.reply(207);
  json.begin_object().key("Data").begin_array();
  for (const std::string& id : ids) {
    const auto stream = WEIR_TRY(call.space->catalog(call.principal)).get_stream(id);
    stream.ok() ? write_resolved(json, **stream) : void(failures.emplace_back(id, stream.status()));
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_array().key("ChildErrors").begin_array();
  for (const auto& [id, failure] : failures) {
    write_error_members(json.begin_object(), call.exchange, failure);
    json.member("StreamId", id).member("StatusCode", http_status_of(failure)).end_object();
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_array().end_object();
  return {};
}

}  // namespace

Routes stream_routes() {
  return {
      {"GET", "~/Streams?query&filter&skip&count&orderby", list_streams, "Searches the streams",
       "-> 200 Stream[]"},
      {"GET", "~/Streams/{streamId}", get_stream, "Gets a stream", "-> 200 Stream"},
      {"POST", "~/Streams/{streamId}",
       [](Call& call) { return define_stream(call, IfExists::kMustMatch); },
       "Creates a stream, unless the same exists", "Stream -> 201 Stream"},
      {"PUT", "~/Streams/{streamId}",
       [](Call& call) { return define_stream(call, IfExists::kReplaceDefinition); },
       "Creates a stream, or replaces its definition (204)", "Stream -> 201 Stream"},
      {"DELETE", "~/Streams/{streamId}", delete_stream, "Deletes a stream and its events",
       "-> 204"},
      {"GET", "~/Streams/{streamId}/Resolved", get_resolved, "Gets a stream together with its type",
       "-> 200 Stream"},
      {"POST", "~/Bulk/Streams/Resolved", get_many_resolved,
       "Gets many streams together with their types", "string[] -> 207 object"},
  };
}

}  // namespace weir::api
