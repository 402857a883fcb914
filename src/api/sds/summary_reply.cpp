#include "api/sds/summary_reply.h"

#include "api/sds/definitions.h"
#include "api/sds/event_reply.h"
#include "api/sds/read_request.h"
#include "query/axis.h"
#include "query/summaries.h"

namespace weir::api {
namespace {

using query::Figure;
using query::Summary;

std::string_view name_of_statistic(const Figure& figure) {
  return query::kStatisticNames.at(static_cast<std::size_t>(figure.statistic));
}

void write_figure(JsonWriter& json, const Figure& figure) {
  if (figure.value) {
    write_scalar_json(json.raw_value(), figure.scalar, *figure.value);
  } else {
    json.null();
  }
}

void write_summary_object(JsonWriter& json, EventWriter& writer, const Layout& layout,
                          const Summary& summary) {
  const auto write_edge = [&](std::string_view name, const Rows& event) {
    Buffer& out = json.key(name).raw_value();
    event.empty() ? out.append("null") : writer.write_event(out, layout, event, 0);
  };
  json.begin_object();
  write_edge("Start", summary.start);
  write_edge("End", summary.end);
  json.key("Summaries").begin_object();
  auto figure = summary.figures.begin();
  for (const std::string_view name : query::kStatisticNames) {
    json.key(name).begin_object();
    for (; figure != summary.figures.end() && name_of_statistic(*figure) == name; ++figure) {
      write_figure(json.key(figure->field->id), *figure);
    }
    json.end_object();
  }
  json.end_object().end_object();
}

std::vector<TableColumn> summary_columns(const query::Source& source, TypeCode key) {
  std::vector<TableColumn> columns{{"Start", key}, {"End", key}};
  for (const Figure& figure : query::figures_of(source)) {
    const bool is_count = figure.statistic == query::Statistic::kCount;
    columns.push_back({fmt::format("{}.{}", name_of_statistic(figure), figure.field->id),
                       in_family(is_count ? Family::kPlain : Family::kNullable, figure.scalar)});
  }
  return columns;
}

void write_summary_row(JsonWriter& json, const KeyCodec& codec, TypeCode key,
                       const Summary& summary) {
  json.begin_array();
  write_scalar_json(json.raw_value(), key, codec.decode(summary.interval.first, 0));
  write_scalar_json(json.raw_value(), key, codec.decode(summary.interval.last, 0));
  for (const Figure& figure : summary.figures) write_figure(json, figure);
  json.end_array();
}

}  // namespace

Status read_summaries(Call& call) {
  query::Source source = WEIR_TRY(source_in_request(call));
  WEIR_TRY(refuse_others(call, "summaries", {"startIndex", "endIndex", "count", "form"}));
  const Layout& layout = source.layout();
  const TypeCode key = WEIR_TRY(query::Axis::of(layout)).field().scalar;
  const KeyRange range = WEIR_TRY(window_in_query(call, source.layout()));
  const std::size_t count = WEIR_TRY(steps_in_query(call, "count", 1));
  const ReplyForm form = WEIR_TRY(form_in_query(call));
  const bool is_table = form != ReplyForm::kDefault;
  WEIR_TRY(narrow_by_query(call, source));

  EventWriter writer = event_writer_for(call);
  JsonWriter json = call.reply();
  if (is_table) {
    begin_table(json, source.stream().id(), summary_columns(source, key), form);
  } else {
    json.begin_array();
  }
  WEIR_TRY(query::read_summaries(source, range, count, [&](const Summary& summary) {
    is_table ? write_summary_row(json, layout.key(), key, summary)
             : write_summary_object(json, writer, layout, summary);
    return call.exchange.flush_if_large();
  }));
  json.end_array();
  if (is_table) json.end_object();
  return {};
}

}  // namespace weir::api
