#include <deque>

#include "api/routes.h"
#include "api/sds/continuation_token.h"
#include "api/sds/definitions.h"
#include "api/sds/event_reply.h"
#include "api/sds/read_request.h"
#include "api/sds/summary_reply.h"
#include "query/sampled.h"
#include "query/walker.h"

namespace weir::api {
namespace {

using query::Sink;
using query::Source;

constexpr std::size_t kDefaultEventCount = 100;

Status reply_with_events(Call& call, const Source& source,
                         const std::function<Status(const Sink&)>& read) {
  JsonWriter json = call.reply();
  return write_event_list(call, json, source.stream().id(), source.layout(), read);
}

Status reply_with_window(Call& call, Source& source, query::WindowOptions options) {
  query::Window window = WEIR_TRY(query::Window::open(source, std::move(options)));
  return reply_with_events(call, source, [&](const Sink& sink) { return window.read_all(sink); });
}

Status find_distinct(Call& call, Source& source) {
  constexpr auto kModes = std::to_array<std::string_view>(
      {"Exact", "ExactOrNext", "Next", "ExactOrPrevious", "Previous"});
  WEIR_TRY(refuse_others(call, "finding one event by index", {"index", "searchMode", "form"}));
  if (call.query.all("index").size() > 1) {
    return invalid("index: give only one here; Data/Interpolated takes several");
  }
  const auto mode = WEIR_TRY(choice_in_query(call, "searchMode", kModes));
  const Key key = WEIR_TRY(key_in_query(call, source.layout(), "index"));
  WEIR_TRY(narrow_by_query(call, source));
  const Rows found = WEIR_TRY(source.find(key, static_cast<query::SearchMode>(mode)));
  return reply_with_events(call, source,
                           [&](const Sink& sink) { return sink({&found, 0, found.size()}); });
}

Status read_page(Call& call, Source& source) {
  WEIR_TRY(refuse_others(call, "a page of a window",
                         {"startIndex", "endIndex", "count", "continuationToken", "boundaryType",
                          "startBoundaryType", "endBoundaryType", "form"}));
  const KeyCodec& codec = source.layout().key();
  query::WindowOptions options = WEIR_TRY(window_options_in_query(call, source));
  options.count = WEIR_TRY(call.query.number("count", kDefaultEventCount, INT32_MAX));
  if (options.count == 0) return invalid("count: a page holds at least one event");
  if (const auto token = call.query.get("continuationToken")) {
    options.past = WEIR_TRY(parse_continuation_token(codec, *token));
  }
  query::Window window = WEIR_TRY(query::Window::open(source, std::move(options)));

  JsonWriter json = call.reply();
  json.begin_object().key("Results");
  Key last;
  WEIR_TRY(
      write_event_list(call, json, source.stream().id(), source.layout(), [&](const Sink& sink) {
        return window.read_all([&](const query::Slice& slice) {
          last = Key(slice.rows->key(slice.end - 1));
          return sink(slice);
        });
      }));
  const bool has_more = WEIR_TRY(window.has_more());
  json.member_or_null("ContinuationToken", has_more ? continuation_token(codec, last) : "");
  json.end_object();
  return {};
}

Status read_window(Call& call, Source& source) {
  if (call.query.get("count")) {
    return invalid("count: a window takes it only with continuationToken, which is empty at first");
  }
  WEIR_TRY(refuse_others(
      call, "a window",
      {"startIndex", "endIndex", "boundaryType", "startBoundaryType", "endBoundaryType", "form"}));
  return reply_with_window(call, source, WEIR_TRY(window_options_in_query(call, source)));
}

// Without a start, it is the whole stream.
Status read_range(Call& call, Source& source) {
  WEIR_TRY(refuse_others(
      call, "a range",
      {"startIndex", "count", "skip", "reversed", "boundaryType", "startBoundaryType", "form"}));
  query::WindowOptions options;
  options.reversed = WEIR_TRY(call.query.boolean("reversed", false));
  options.filter = WEIR_TRY(filter_in_query(call, source));
  options.skip = WEIR_TRY(call.query.number("skip", 0, INT32_MAX));
  if (call.query.get("startIndex")) {
    query::Bound& start = options.reversed ? options.end : options.start;
    start.key = WEIR_TRY(key_in_query(call, source.layout(), "startIndex"));
    start.boundary = WEIR_TRY(boundary_in_query(call, "startBoundaryType"));
    options.count = kDefaultEventCount;
  } else if (!options.filter) {
    return invalid("say which events to read, with index, startIndex and endIndex, or filter");
  }
  options.count = WEIR_TRY(call.query.number("count", options.count, INT32_MAX));
  return reply_with_window(call, source, std::move(options));
}

Status read_stored(Call& call) {
  Source source = WEIR_TRY(source_in_request(call));
  if (call.query.get("index")) return find_distinct(call, source);
  if (!call.query.get("endIndex")) return read_range(call, source);
  return call.query.all("continuationToken").empty() ? read_window(call, source)
                                                     : read_page(call, source);
}

template <Result<Rows> (Source::*Read)() const>
Status read_one(Call& call) {
  Source source = WEIR_TRY(source_in_request(call));
  WEIR_TRY(refuse_others(call, "the first or last event", {}));
  WEIR_TRY(narrow_by_query(call, source));
  const Rows found = WEIR_TRY((source.*Read)());
  if (found.empty()) {
    call.reply().null();
  } else {
    event_writer_for(call).write_event(call.exchange.reply(), source.layout(), found, 0);
  }
  return {};
}

Status calculate_events(const Call& call, Source& source, const Sink& sink) {
  if (!call.query.get("index")) {
    WEIR_TRY(
        refuse_others(call, "evenly spaced events", {"startIndex", "endIndex", "count", "form"}));
    const KeyRange range = WEIR_TRY(window_in_query(call, source.layout()));
    return query::read_evenly(source, range, WEIR_TRY(steps_in_query(call, "count")), sink);
  }
  WEIR_TRY(refuse_others(call, "events at listed indexes", {"index", "form"}));
  std::vector<Key> keys;
  for (const std::string_view index : call.query.all("index")) {
    if (index.empty()) continue;
    keys.push_back(WEIR_TRY(source.layout().key().parse(index).with_context("index")));
  }
  return query::read_at_keys(source, keys, sink);
}

Status read_interpolated(Call& call) {
  Source source = WEIR_TRY(source_in_request(call));
  const std::optional<EventFilter> filter = WEIR_TRY(filter_in_query(call, source));
  return reply_with_events(call, source, [&](const Sink& sink) {
    if (!filter) return calculate_events(call, source, sink);
    query::Sieve sieve(*filter);
    return calculate_events(call, source, [&](const query::Slice& slice) -> Status {
      return sink(WEIR_TRY(sieve.apply(slice)));
    });
  });
}

Status read_sample(Call& call) {
  Source source = WEIR_TRY(source_in_request(call));
  WEIR_TRY(refuse_others(call, "a sample",
                         {"startIndex", "endIndex", "intervals", "sampleBy", "boundaryType",
                          "startBoundaryType", "endBoundaryType", "form"}));
  const query::WindowOptions options = WEIR_TRY(window_options_in_query(call, source));
  const std::size_t intervals = WEIR_TRY(steps_in_query(call, "intervals"));
  std::vector<std::string_view> sample_by = call.query.all("sampleBy");
  std::erase(sample_by, "");
  if (sample_by.empty()) return invalid("sampleBy: name the property whose peaks are to be kept");
  return reply_with_events(call, source, [&](const Sink& sink) {
    return query::read_sampled(source, options, intervals, sample_by, sink);
  });
}

// Patterns are relative to a stream's Data.
constexpr auto kStreamReads = std::to_array<Route>({
    {"GET",
     "?index&searchMode&startIndex&endIndex&count&skip&reversed&continuationToken&boundaryType&"
     "startBoundaryType&endBoundaryType&filter&form",
     read_stored, "Reads one event, a window, a page of one, or a range", "-> 200 Event[]"},
    {"GET", "/First?filter", read_one<&Source::first>, "Reads the first event", "-> 200 Event"},
    {"GET", "/Last?filter", read_one<&Source::last>, "Reads the last event", "-> 200 Event"},
    {"GET", "/Interpolated?index&startIndex&endIndex&count&filter&form", read_interpolated,
     "Reads stored or calculated events at given indexes", "-> 200 Event[]"},
    {"GET", "/Summaries?startIndex&endIndex&count&filter&form", read_summaries,
     "Summarises equal intervals", "-> 200 object[]"},
    {"GET",
     "/Sampled?startIndex&endIndex&intervals&sampleBy&boundaryType&startBoundaryType&"
     "endBoundaryType&filter&form",
     read_sample, "Reads the events that a plot needs", "-> 200 Event[]"},
});

}  // namespace

Routes read_routes() {
  // A route only points to its texts.
  static std::deque<std::string> texts;
  static const Routes routes = [] {
    const auto text = [](std::string_view before, std::string_view own, std::string_view after) {
      return std::string_view(texts.emplace_back(fmt::format("{}{}{}", before, own, after)));
    };
    Routes all;
    for (const Route& read : kStreamReads) {
      const auto transform =
          text("~/Streams/{streamId}/Data/Transform", read.pattern, "&streamViewId");
      all.push_back({"GET", text("~/Streams/{streamId}/Data", read.pattern, ""), read.handle,
                     read.summary, read.bodies});
      all.push_back(
          {"GET", transform, read.handle, text("", read.summary, ", through a view"), read.bodies});
      all.push_back({"POST", transform, read.handle, text("", read.summary, ", in other units"),
                     text("object[] ", read.bodies, "")});
    }
    return all;
  }();
  return routes;
}

}  // namespace weir::api
