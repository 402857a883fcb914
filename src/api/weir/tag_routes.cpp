#include "api/weir/collect_routes.h"
#include "base/text.h"
#include "model/event_writer.h"

namespace weir::api {
namespace {

// A tag's last event, or for a tag without one its status and why.
Status write_tag_state(Call& call, const store::Namespace& space, JsonWriter& json,
                       std::string_view source, const collect::TagState& state) {
  const store::StreamHandle stream =
      WEIR_TRY(space.catalog(call.principal))->find_stream(state.name);
  store::HistoryReader history = WEIR_TRY(space.history(call.principal));
  const store::Slice last = stream ? WEIR_TRY(history.last(*stream)) : store::Slice();
  json.begin_object().member("name", state.name).member("source", source);
  json.member_or_null("fault", as_utf8(state.fault)).key("last");
  if (!last.empty()) {
    EventWriter().write_event(json.raw_value(), stream->layout(), *last.rows, last.begin);
  } else {
    json.begin_object().member("Quality", name_of(tag::Quality::kBad));
    json.member("Status", name_of(tag::AlarmStatus::kNotInitialized)).end_object();
  }
  json.end_object();
  return {};
}

Status list_tags(Call& call) {
  const store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  const auto tags = WEIR_TRY(
      call.hub.sources().tags(call.principal, space, call.query.get("source").value_or("")));
  const auto page = WEIR_TRY(call.page(tags));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const auto& [source, state] : page) {
    WEIR_TRY(write_tag_state(call, space, json, source, state));
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_array();
  return {};
}

Status get_tag(Call& call) {
  const store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  const auto origin =
      WEIR_TRY(call.hub.sources().find_tag(call.principal, space, call.arguments[0]));
  if (!origin) return hub::no_such_tag(call.arguments[0]);
  JsonWriter json = call.reply();
  return write_tag_state(call, space, json, origin->source.name, origin->tag);
}

Status put_tag_value(Call& call) {
  const store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  const Json value = WEIR_TRY(call.json_body());
  const std::string text = value.scalar_text();
  if (!value.status().ok()) return invalid("the body must be one JSON number, Boolean or string");
  WEIR_TRY(call.hub.sources().set_value(call.principal, space, call.arguments[0], text));
  return call.no_content();
}

}  // namespace

Routes tag_routes() {
  return {
      {"GET", "/weir/v1/tags?tenant&namespace&source&skip&count", list_tags,
       "Tags with their last events, including those that have none", "-> 200 object[]"},
      {"GET", "/weir/v1/tags/{tag}?tenant&namespace", get_tag, "A tag's source and last event"},
      {"PUT", "/weir/v1/tags/{tag}/value?tenant&namespace", put_tag_value, "Sets a memory tag",
       "application/json -> 204"},
  };
}

}  // namespace weir::api
