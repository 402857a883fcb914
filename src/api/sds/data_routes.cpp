#include "api/routes.h"
#include "api/sds/definitions.h"
#include "model/event_reader.h"
#include "model/event_writer.h"

namespace weir::api {
namespace {

using store::StoredStream;
using store::StreamHandle;

Result<Key> key_in_query(const Call& call, const StoredStream& stream, std::string_view name) {
  const auto text = call.query.get(name);
  if (!text) return invalid("a window needs both startIndex and endIndex, and {} is missing", name);
  return stream.layout().key().parse(*text).with_context(name);
}

Result<KeyRange> window_in_query(const Call& call, const StoredStream& stream) {
  KeyRange window{WEIR_TRY(key_in_query(call, stream, "startIndex")),
                  WEIR_TRY(key_in_query(call, stream, "endIndex"))};
  if (KeyView(window.first) > window.last) return invalid("startIndex is after endIndex");
  return window;
}

Status commit(Call& call, store::WriteRequest request) {
  WEIR_TRY(call.space->write(call.principal, std::move(request)));
  return call.no_content();
}

Status write_events(Call& call, Operation operation) {
  const StreamHandle stream = WEIR_TRY(stream_in_path(call));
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
  const StreamHandle stream = WEIR_TRY(stream_in_path(call));
  const Layout& layout = stream->layout();
  store::WriteRequest request;
  const bool is_window = call.query.get("startIndex") || call.query.get("endIndex");
  if (is_window && call.query.get("index")) {
    return invalid("give either index, or startIndex and endIndex, but not both");
  }
  // An empty index counts here, since a text key can be empty.
  if (is_window || call.query.all("index").empty()) {
    request.batch.add_window_removal(stream->number, layout.key_shape(),
                                     WEIR_TRY(window_in_query(call, *stream)));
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
  history.open(*stream, WEIR_TRY(window_in_query(call, *stream)));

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

Routes data_routes() {
  return {
      {"POST", "~/Streams/{}/Data", insert_events},
      {"PUT", "~/Streams/{}/Data", put_events},
      {"DELETE", "~/Streams/{}/Data", remove_events},
      {"GET", "~/Streams/{}/Data", read_window},
      {"GET", "~/Streams/{}/Data/First", read_one<&store::HistoryReader::first>},
      {"GET", "~/Streams/{}/Data/Last", read_one<&store::HistoryReader::last>},
  };
}

}  // namespace weir::api
