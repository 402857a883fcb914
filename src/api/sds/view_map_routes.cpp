#include "api/routes.h"
#include "api/sds/definitions.h"
#include "api/sds/read_request.h"
#include "model/conversion.h"

namespace weir::api {
namespace {

Result<ViewMap> map_found_view(const FoundView& found) {
  return map_view(found.view, *found.source->definition, *found.target->definition);
}

Status get_view_map(Call& call) {
  const FoundView found = WEIR_TRY(find_view(call, call.arguments[0]));
  JsonWriter json = call.reply();
  write_view_map(json, WEIR_TRY(map_found_view(found)));
  return {};
}

Status change_stream_type(Call& call) {
  const store::StreamHandle stream = WEIR_TRY(stream_in_path(call, Permission::kWrite));
  const auto id = call.query.get("streamViewId");
  if (!id) return invalid("streamViewId: name the view that maps the stream to its new type");
  const FoundView found = WEIR_TRY(find_view(call, *id));
  if (found.source->number != stream->type->number) {
    return error(Code::kConflict, "stream view {} reads type {}, but stream {} has type {}",
                 quote(*id), quote(found.view.source_type_id), quote(stream->id()),
                 quote(stream->definition.type_id));
  }
  if (!found.target->layout) return invalid("type {} has no key", quote(found.view.target_type_id));
  const ViewMap map = WEIR_TRY(map_found_view(found));
  const Conversion conversion =
      WEIR_TRY(Conversion::of_view(map, stream->layout(), *found.target->layout));
  WEIR_TRY(call.space->retype_stream(call.principal, stream, retyped(stream->definition, map),
                                     std::bind_front(&Conversion::apply, &conversion)));
  return call.no_content();
}

}  // namespace

Routes view_map_routes() {
  return {
      {"GET", "~/StreamViews/{streamViewId}/Map", get_view_map,
       "Shows what a view does to each property"},
      {"PUT", "~/Streams/{streamId}/Type?streamViewId", change_stream_type,
       "Gives a stream and its events the target type of a view", "-> 204"},
  };
}

}  // namespace weir::api
