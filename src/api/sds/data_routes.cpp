#include "api/routes.h"
#include "api/sds/definitions.h"
#include "model/event_reader.h"

namespace weir::api {
namespace {

using store::StreamHandle;

Status commit(Call& call, store::WriteRequest request) {
  WEIR_TRY(call.space->write(call.principal, std::move(request)));
  return call.no_content();
}

Status write_events(Call& call, Operation operation) {
  const StreamHandle stream = WEIR_TRY(stream_in_path(call, Permission::kWrite));
  const std::string_view body = WEIR_TRY(call.body(limits::kInflatedBodyBytes));
  store::WriteRequest request;
  const std::uint32_t block = request.batch.block_for(stream->layout().shape());
  Rows& rows = request.batch.blocks[block];
  WEIR_TRY(read_events(body, stream->layout(), rows).with_parameter("StreamId", stream->id()));
  request.batch.add(stream->number, operation, block, rows.size());
  return commit(call, std::move(request));
}

Status insert_events(Call& call) { return write_events(call, Operation::kInsert); }

Status put_events(Call& call) {
  const bool may_create = WEIR_TRY(call.query.boolean("allowCreate", true));
  return write_events(call, may_create ? Operation::kUpdate : Operation::kReplace);
}

Status remove_events(Call& call) {
  WEIR_TRY(call.refuse_parameters({"filter"}));
  const StreamHandle stream = WEIR_TRY(stream_in_path(call, Permission::kWrite));
  const Layout& layout = stream->layout();
  store::WriteRequest request;
  const bool is_window = call.query.get("startIndex") || call.query.get("endIndex");
  if (is_window && call.query.get("index")) {
    return invalid("give either index, or startIndex and endIndex, but not both");
  }
  // An empty index counts here, since a text key can be empty.
  if (is_window || call.query.all("index").empty()) {
    request.batch.add_window_removal(stream->number, layout.key_shape(),
                                     WEIR_TRY(window_in_query(call, stream->layout())));
    return commit(call, std::move(request));
  }
  const std::uint32_t block = request.batch.block_for(layout.key_shape());
  Rows& keys = request.batch.blocks[block];
  for (const std::string_view index : call.query.all("index")) {
    keys.add_row();
    keys.set_last_key(WEIR_TRY(layout.key().parse(index).with_context("index")));
  }
  request.batch.add(stream->number, Operation::kRemove, block, keys.size());
  return commit(call, std::move(request));
}

}  // namespace

Routes data_routes() {
  return {
      {"POST", "~/Streams/{streamId}/Data", insert_events, "Inserts events", "Event[] -> 204"},
      {"PUT", "~/Streams/{streamId}/Data?allowCreate", put_events,
       "Updates events, or without allowCreate replaces them", "Event[] -> 204"},
      {"DELETE", "~/Streams/{streamId}/Data?index&startIndex&endIndex", remove_events,
       "Removes events by key, or a window", "-> 204"},
  };
}

}  // namespace weir::api
