#include "api/routes.h"
#include "api/sds/event_reply.h"
#include "api/sds/read_request.h"
#include "base/text.h"
#include "query/join.h"

namespace weir::api {
namespace {

using JoinedStreams = std::vector<query::JoinedStream>;

// Adds the stream with a window over all of it.
Status add_to_join(const Call& call, std::string_view id, JoinedStreams& streams) {
  if (streams.size() == query::kMostJoinedStreams) {
    return invalid("a join takes at most {} streams", query::kMostJoinedStreams);
  }
  const store::StreamHandle stream =
      WEIR_TRY(WEIR_TRY(call.space->catalog(call.principal))->get_stream(id));
  if (!streams.empty()) {
    const store::StoredStream& first = streams.front().source.stream();
    if (stream->type->number != first.type->number) {
      return invalid("the streams of a join must have one type, but {} has {} and {} has {}",
                     quote(first.id()), quote(first.definition.type_id), quote(stream->id()),
                     quote(stream->definition.type_id));
    }
  }
  streams.push_back({query::Source(WEIR_TRY(call.space->history(call.principal)), stream)});
  return {};
}

Status reply_with_join(Call& call, JoinedStreams& streams) {
  constexpr auto kModes = std::to_array<std::string_view>(
      {"Inner", "Outer", "Interpolated", "MergeLeft", "MergeRight"});
  const auto mode =
      static_cast<query::JoinMode>(WEIR_TRY(choice_in_query(call, "joinMode", kModes)));
  const std::size_t count = WEIR_TRY(call.query.number("count", SIZE_MAX, INT32_MAX));
  WEIR_TRY(call.refuse_parameters({"streamViewId"}));
  if (streams.empty()) return invalid("name the streams to join");
  const query::Source& first = streams.front().source;
  const Layout& layout = first.layout();

  JsonWriter json = call.reply();
  if (is_merge(mode)) {
    const std::string& name = first.stream().definition.type_id;
    return write_event_list(call, json, name, layout, [&](const query::Sink& sink) {
      return query::read_join(streams, mode, count, [&](auto events) { return sink(events[0]); });
    });
  }
  if (WEIR_TRY(form_in_query(call)) != ReplyForm::kDefault) {
    return invalid("form: of the joins, only MergeLeft and MergeRight can be a table");
  }
  EventWriter writer = event_writer_for(call);
  json.begin_array();
  WEIR_TRY(query::read_join(streams, mode, count, [&](std::span<const query::Slice> events) {
    json.begin_array();
    for (const query::Slice& event : events) {
      Buffer& out = json.raw_value();
      event.empty() ? out.append("null")
                    : writer.write_event(out, layout, *event.rows, event.begin);
    }
    json.end_array();
    return call.exchange.flush_if_large();
  }));
  json.end_array();
  return {};
}

Status join_one_window(Call& call) {
  WEIR_TRY(refuse_others(call, "a join",
                         {"startIndex", "endIndex", "count", "boundaryType", "startBoundaryType",
                          "endBoundaryType", "form"}));
  JoinedStreams streams;
  for (const std::string_view list : call.query.all("streams")) {
    for (const std::string_view id : split(list, ',')) {
      if (!trim(id).empty()) WEIR_TRY(add_to_join(call, trim(id), streams));
    }
  }
  if (streams.empty()) return invalid("streams: list the ids to join, with commas between them");
  const query::WindowOptions window = WEIR_TRY(window_options_in_query(call, streams[0].source));
  for (query::JoinedStream& stream : streams) stream.window = window;
  return reply_with_join(call, streams);
}

Status read_join_bound(const Json& options, const std::string& end, const KeyCodec& codec,
                       query::Bound& bound) {
  const auto boundary = options[end + "BoundaryType"].choice(kBoundaryNames);
  const std::string index = options[end + "Index"].scalar_text();
  if (index.empty()) return {};
  bound.key = WEIR_TRY(codec.parse(index).with_context(end + "Index"));
  bound.boundary = static_cast<query::Boundary>(boundary.value_or(0));
  return {};
}

Status read_join_options(const Json& options, query::JoinedStream& stream) {
  query::WindowOptions& window = stream.window;
  const KeyCodec& codec = stream.source.layout().key();
  WEIR_TRY(read_join_bound(options, "Start", codec, window.start));
  WEIR_TRY(read_join_bound(options, "End", codec, window.end));
  if (KeyView(window.start.key) > window.end.key) return invalid("StartIndex is after EndIndex");
  const std::int64_t count = options["Count"].integer();
  if (count < 0) return invalid("Count cannot be negative");
  if (count > 0) window.count = count;
  window.filter = WEIR_TRY(parse_filter(options["Filter"].text(), stream.source));
  return {};
}

Status join_own_windows(Call& call) {
  WEIR_TRY(refuse_others(call, "a join whose body gives the windows", {"count", "form"}));
  WEIR_TRY(call.refuse_parameters({"filter", "streams"}));
  const Json body = WEIR_TRY(call.json_body());
  JoinedStreams streams;
  for (const Json& item : body.items()) {
    const std::string id = item["StreamId"].text();
    if (id.empty()) item["StreamId"].fail("name the stream");
    WEIR_TRY(body.status());
    WEIR_TRY(add_to_join(call, id, streams));
    WEIR_TRY(read_join_options(item["Options"], streams.back())
                 .with_context("the Options of " + quote(id)));
  }
  WEIR_TRY(body.status());
  return reply_with_join(call, streams);
}

}  // namespace

Routes join_routes() {
  return {
      {"GET",
       "~/Bulk/Streams/Data/Joins?streams&joinMode&startIndex&endIndex&boundaryType&"
       "startBoundaryType&endBoundaryType&filter&count&form",
       join_one_window, "Joins one window of several streams", "-> 200 Event[][]"},
      {"POST", "~/Bulk/Streams/Data/Joins?joinMode&count&form", join_own_windows,
       "Joins several streams, each with a window of its own", "object[] -> 200 Event[][]"},
  };
}

}  // namespace weir::api
