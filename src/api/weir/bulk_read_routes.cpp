#include <algorithm>

#include "api/routes.h"
#include "base/text.h"
#include "model/event_writer.h"

namespace weir::api {
namespace {

using store::StoredStream;
using store::StreamHandle;

// A line of history takes no further events past this size.
constexpr std::size_t kLineBytes = 256 * limits::kKiB;

// Those that match "query" or are among "ids", once each, in order of number. An id that names no
// stream that may be read is left out, like a stream without events.
Result<std::vector<StreamHandle>> selected_streams(const Call& call, const store::Namespace& space,
                                                   const Json& body) {
  const std::string query = body["query"].text();
  const std::vector<std::string> ids = body["ids"].texts();
  if (!body["query"].present() && !body["ids"].present()) {
    body.fail(R"(select streams with "query", such as "*", or with "ids")");
  }
  WEIR_TRY(body.status());
  const Search search = WEIR_TRY(Search::parse(query));

  std::vector<StreamHandle> streams;
  if (body["query"].present()) {
    const auto listing = WEIR_TRY(space.catalog(call.principal)).streams();
    streams = listing.search(search);
  }
  if (ids.empty()) return streams;
  const store::CatalogView catalog = WEIR_TRY(space.catalog(call.principal));
  for (const std::string& id : ids) {
    if (const StreamHandle& stream = catalog.find_stream(id)) streams.push_back(stream);
  }
  std::ranges::sort(streams, {}, &StoredStream::number);
  streams.erase(std::unique(streams.begin(), streams.end()), streams.end());
  return streams;
}

Status read_last_events(Call& call) {
  const store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  const auto streams = WEIR_TRY(selected_streams(call, space, WEIR_TRY(call.json_body())));
  store::HistoryReader history = WEIR_TRY(space.history(call.principal));
  EventWriter events;
  JsonWriter json = call.reply();
  json.begin_object();
  for (const StreamHandle& stream : streams) {
    const store::Slice last = WEIR_TRY(history.last(*stream));
    if (last.empty()) continue;
    events.write_event(json.key(stream->id()).raw_value(), stream->layout(), *last.rows,
                       last.begin);
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_object();
  return {};
}

// "start" and "end", either of which may be absent, as each stream's key reads them.
class Window {
 public:
  explicit Window(const Json& body)
      : start_(body["start"].scalar_text()), end_(body["end"].scalar_text()) {}

  // Nothing if the bounds are times and the stream's key cannot hold them.
  Result<std::optional<KeyRange>> for_stream(const StoredStream& stream) {
    if (stream.type != type_) {
      const Result<KeyRange> range = read(stream.layout().key());
      if (!range.ok() && !(parse_time(start_) || parse_time(end_))) return range.status();
      if (!range.ok()) WEIR_TRY(check_as_times());
      range_ = range.ok() ? std::optional(*range) : std::nullopt;
      type_ = stream.type;
    }
    return range_;
  }

  // So that a mistake is refused even when no stream is selected to show it.
  Status check_as_times() const { return read(KeyCodec({TypeCode::kDateTime})).status(); }

 private:
  Result<KeyRange> read(const KeyCodec& codec) const {
    KeyRange range;
    if (!start_.empty()) range.first = WEIR_TRY(codec.parse(start_).with_context("start"));
    if (!end_.empty()) range.last = WEIR_TRY(codec.parse(end_).with_context("end"));
    if (KeyView(range.first) > range.last) return invalid("start is after end");
    return range;
  }

  std::string start_;
  std::string end_;
  store::TypeHandle type_;
  std::optional<KeyRange> range_;
};

Status write_lines(Call& call, const StoredStream& stream, store::HistoryReader& history,
                   EventWriter& events) {
  Buffer& out = call.exchange.reply();
  for (store::Slice slice = WEIR_TRY(history.next()); !slice.empty();) {
    const std::size_t line_start = out.size();
    out.append(R"({"id":)");
    write_json_string(out, stream.id());
    out.append(R"(,"events":)");
    for (char before = '['; !slice.empty() && out.size() - line_start < kLineBytes; before = ',') {
      out.append(before);
      events.write_events(out, stream.layout(), *slice.rows, slice.begin, slice.end);
      slice = WEIR_TRY(history.next());
    }
    out.append("]}\n");
    WEIR_TRY(call.exchange.flush_if_large());
  }
  return {};
}

Status read_history(Call& call) {
  const store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  const Json body = WEIR_TRY(call.json_body());
  Window window(body);
  const auto streams = WEIR_TRY(selected_streams(call, space, body));
  // Before any of the reply is sent.
  if (streams.empty()) WEIR_TRY(window.check_as_times());
  for (const StreamHandle& stream : streams) WEIR_TRY(window.for_stream(*stream));

  call.exchange.set_header("Content-Type", "application/x-ndjson");
  store::HistoryReader history = WEIR_TRY(space.history(call.principal));
  EventWriter events;
  for (const StreamHandle& stream : streams) {
    const std::optional<KeyRange> range = WEIR_TRY(window.for_stream(*stream));
    if (!range) continue;
    history.open(*stream, *range);
    WEIR_TRY(write_lines(call, *stream, history, events));
  }
  return {};
}

}  // namespace

Routes bulk_read_routes() {
  return {
      {"POST", "/weir/v1/last?tenant&namespace", read_last_events,
       "Reads the last event of many streams", "Selection -> 200 object"},
      {"POST", "/weir/v1/history?tenant&namespace", read_history,
       "Reads a window of many streams, a line for each", "Selection -> 200 application/x-ndjson"},
  };
}

}  // namespace weir::api
