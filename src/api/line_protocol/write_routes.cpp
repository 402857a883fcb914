#include "api/line_protocol/translate.h"
#include "api/routes.h"

namespace weir::api {
namespace {

Status write_points(Call& call) {
  store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  const auto precision =
      WEIR_TRY(line_protocol::parse_precision(call.query.get("precision").value_or("ns")));
  const std::string_view text = WEIR_TRY(call.body(limits::kInflatedBodyBytes));
  const Time now = call.hub.clock().now();

  WEIR_TRY(call.write_afresh(
      [&] { return line_protocol::translate(text, precision, now, space, call.principal); }));
  return call.no_content();
}

}  // namespace

Routes line_protocol_routes() {
  return {
      {"POST", "/write?precision&tenant&namespace", write_points, "Writes InfluxDB line protocol",
       "text/plain -> 204", Access::kTokenOrSecret},
      {"POST", "/api/v2/write?precision&tenant&namespace", write_points,
       "Writes InfluxDB line protocol", "text/plain -> 204", Access::kTokenOrSecret},
  };
}

}  // namespace weir::api
