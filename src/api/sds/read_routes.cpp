#include "api/routes.h"
#include "api/sds/definitions.h"
#include "model/event_writer.h"

namespace weir::api {
namespace {

using store::StoredStream;
using store::StreamHandle;

EventWriter writer_for(const Call& call) {
  return EventWriter(same_word(trim(call.exchange.header("Accept-Verbosity")), "verbose"));
}

Status refuse_other_reads(const Call& call) {
  WEIR_TRY(call.refuse_parameters({"index", "count", "skip", "filter", "form", "streamViewId"}));
  if (!call.query.all("continuationToken").empty() ||
      WEIR_TRY(call.query.boolean("reversed", false))) {
    return invalid("continuationToken and reversed are not supported; read a whole window");
  }
  for (const std::string_view name : {"boundaryType", "startBoundaryType", "endBoundaryType"}) {
    const std::string_view boundary = call.query.get(name).value_or("0");
    if (boundary != "0" && !same_word(boundary, "Exact")) {
      return invalid("{}: only Exact is supported", name);
    }
  }
  return {};
}

Status read_window(Call& call) {
  const StreamHandle stream = WEIR_TRY(stream_in_path(call));
  WEIR_TRY(refuse_other_reads(call));
  store::HistoryReader history = WEIR_TRY(call.space->history(call.principal));
  history.open(*stream, WEIR_TRY(window_in_query(call, stream->layout())));

  EventWriter writer = writer_for(call);
  JsonWriter json = call.reply();
  json.begin_array();
  for (;;) {
    const store::Slice slice = WEIR_TRY(history.next());
    if (slice.empty()) break;
    writer.write_events(json.raw_value(), stream->layout(), *slice.rows, slice.begin, slice.end);
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_array();
  return {};
}

template <Result<store::Slice> (store::HistoryReader::*Read)(const StoredStream&)>
Status read_one(Call& call) {
  WEIR_TRY(call.refuse_parameters({"streamViewId"}));
  const StreamHandle stream = WEIR_TRY(stream_in_path(call));
  store::HistoryReader history = WEIR_TRY(call.space->history(call.principal));
  const store::Slice slice = WEIR_TRY((history.*Read)(*stream));
  if (slice.empty()) {
    call.reply().null();
  } else {
    writer_for(call).write_event(call.exchange.reply(), stream->layout(), *slice.rows, slice.begin);
  }
  return {};
}

}  // namespace

Routes read_routes() {
  return {
      {"GET", "~/Streams/{streamId}/Data?startIndex&endIndex", read_window, "Reads events",
       "-> 200 Event[]"},
      {"GET", "~/Streams/{streamId}/Data/First", read_one<&store::HistoryReader::first>,
       "Reads the first event", "-> 200 Event"},
      {"GET", "~/Streams/{streamId}/Data/Last", read_one<&store::HistoryReader::last>,
       "Reads the last event", "-> 200 Event"},
  };
}

}  // namespace weir::api
