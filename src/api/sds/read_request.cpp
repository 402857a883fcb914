#include "api/sds/read_request.h"

#include "api/sds/definitions.h"
#include "base/numbers.h"
#include "query/axis.h"

namespace weir::api {
namespace {

Result<std::vector<PropertyOverride>> units_in_body(Call& call) {
  const std::string_view body = WEIR_TRY(call.body(limits::kDefinitionBodyBytes));
  std::vector<PropertyOverride> wanted;
  if (trim(body).empty()) return wanted;
  const Json json = Json::parse(body);
  for (const Json& item : json.items()) {
    wanted.push_back({item["SdsTypePropertyId"].text(), item["Uom"].text()});
    if (wanted.back().uom.empty()) item["Uom"].fail("give the unit to convert to");
    if (item["InterpolationMode"].present()) {
      item["InterpolationMode"].fail("a read cannot set it; set it on the stream");
    }
  }
  WEIR_TRY(json.status());
  return wanted;
}

}  // namespace

Result<FoundView> find_view(const Call& call, std::string_view id) {
  const auto catalog = WEIR_TRY(call.space->catalog(call.principal));
  StreamView view = WEIR_TRY(catalog->get_view(id))->definition;
  auto source = WEIR_TRY(catalog->get_type(view.source_type_id));
  auto target = WEIR_TRY(catalog->get_type(view.target_type_id));
  return FoundView{std::move(view), std::move(source), std::move(target)};
}

Result<query::Source> source_in_request(Call& call) {
  store::StreamHandle stream = WEIR_TRY(stream_in_path(call));
  query::Source source(WEIR_TRY(call.space->history(call.principal)), std::move(stream));
  if (const auto id = call.query.get("streamViewId")) {
    const FoundView found = WEIR_TRY(find_view(call, *id));
    WEIR_TRY(source.apply_view(found.view, found.target).with_context("streamViewId"));
  }
  if (call.exchange.method() == "POST") {
    WEIR_TRY(source.convert_units(WEIR_TRY(units_in_body(call))));
  }
  return source;
}

Result<std::size_t> choice_in_query(const Call& call, std::string_view name,
                                    std::span<const std::string_view> names,
                                    std::size_t otherwise) {
  const auto text = call.query.get(name);
  if (!text) return otherwise;
  const std::size_t named =
      std::ranges::find_if(names, [&](auto known) { return same_word(known, *text); }) -
      names.begin();
  const std::size_t index = parse_integer<std::size_t>(*text).value_or(named);
  if (index < names.size()) return index;
  return invalid("{}: {} is not one of {}", name, quote(*text), join(names, ", "));
}

Result<std::size_t> steps_in_query(const Call& call, std::string_view name,
                                   std::optional<std::size_t> otherwise) {
  const std::size_t steps =
      WEIR_TRY(call.query.number(name, otherwise.value_or(0), query::kMostSteps));
  if (steps > 0) return steps;
  return invalid("{}: this read needs a whole number from 1 to {}", name, query::kMostSteps);
}

Result<std::optional<EventFilter>> parse_filter(std::string_view text,
                                                const query::Source& source) {
  if (trim(text).empty()) return std::optional<EventFilter>();
  return WEIR_TRY(EventFilter::parse(text, source.layout()));
}

Result<std::optional<EventFilter>> filter_in_query(const Call& call, const query::Source& source) {
  return parse_filter(call.query.get("filter").value_or(""), source);
}

Status narrow_by_query(const Call& call, query::Source& source) {
  if (auto filter = WEIR_TRY(filter_in_query(call, source))) source.keep_only(*std::move(filter));
  return {};
}

Result<query::Boundary> boundary_in_query(const Call& call, std::string_view name) {
  const std::size_t both = WEIR_TRY(choice_in_query(call, "boundaryType", kBoundaryNames));
  return static_cast<query::Boundary>(WEIR_TRY(choice_in_query(call, name, kBoundaryNames, both)));
}

Result<query::WindowOptions> window_options_in_query(const Call& call,
                                                     const query::Source& source) {
  const KeyRange range = WEIR_TRY(window_in_query(call, source.layout()));
  const query::Boundary start = WEIR_TRY(boundary_in_query(call, "startBoundaryType"));
  const query::Boundary end = WEIR_TRY(boundary_in_query(call, "endBoundaryType"));
  std::optional<EventFilter> filter = WEIR_TRY(filter_in_query(call, source));
  return query::WindowOptions{
      .start = {range.first, start}, .end = {range.last, end}, .filter = std::move(filter)};
}

Status refuse_others(const Call& call, std::string_view read,
                     std::initializer_list<std::string_view> taken) {
  // Each with the values, if any, that are as good as leaving it out.
  static constexpr auto kShaping = std::to_array<std::array<std::string_view, 3>>({
      {"index"},
      {"startIndex"},
      {"endIndex"},
      {"count"},
      {"continuationToken"},
      {"intervals"},
      {"sampleBy"},
      {"form", "default"},
      {"skip", "0"},
      {"reversed", "false"},
      {"searchMode", "0", "Exact"},
      {"boundaryType", "0", "Exact"},
      {"startBoundaryType", "0", "Exact"},
      {"endBoundaryType", "0", "Exact"},
  });
  for (const auto& [name, neutral, other_neutral] : kShaping) {
    const auto value = call.query.get(name);
    if (value && !same_word(*value, neutral) && !same_word(*value, other_neutral) &&
        std::ranges::count(taken, name) == 0) {
      return invalid("the parameter {} has no meaning for {}", name, read);
    }
  }
  return {};
}

}  // namespace weir::api
