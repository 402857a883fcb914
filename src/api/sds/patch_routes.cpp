#include "api/routes.h"
#include "api/sds/definitions.h"
#include "model/event_reader.h"
#include "model/field_values.h"

namespace weir::api {
namespace {

// Key properties may be listed too, and change nothing.
Result<std::vector<int>> selected_columns(const Call& call, const Layout& layout) {
  auto list = call.query.get("select");
  if (!list) list = call.query.get("selectExpression");
  if (!list) return invalid("select: list the properties to change, with commas between them");
  std::vector<int> columns;
  for (const std::string_view id : split(*list, ',')) {
    const Field* field = layout.find(trim(id));
    if (field == nullptr) return invalid("select: the type has no property {}", quote(trim(id)));
    if (field->is_key()) continue;
    for (const int column : columns_of(*field)) columns.push_back(column);
  }
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

Status patch_events(Call& call) {
  const store::StreamHandle stream = WEIR_TRY(stream_in_path(call, Permission::kWrite));
  const Layout& layout = stream->layout();
  const std::vector<int> columns = WEIR_TRY(selected_columns(call, layout));
  const std::string_view body = WEIR_TRY(call.body(limits::kInflatedBodyBytes));
  Rows patches(layout.shape());
  WEIR_TRY(read_events(body, layout, patches).with_parameter("StreamId", stream->id()));
  WEIR_TRY(call.space->patch(call.principal, *stream, patches, columns));
  return call.no_content();
}

}  // namespace

Routes patch_routes() {
  return {{"PATCH", "~/Streams/{streamId}/Data?select&selectExpression", patch_events,
           "Changes some properties of stored events", "Event[] -> 204"}};
}

}  // namespace weir::api
