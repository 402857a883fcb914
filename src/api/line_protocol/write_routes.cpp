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

  // Another request may create or delete a stream between the translation and the commit.
  constexpr int kAttempts = 16;
  Status status(Code::kStale, "");
  for (int attempt = 0; attempt < kAttempts && status.code() == Code::kStale; ++attempt) {
    status = space.write(call.principal, WEIR_TRY(line_protocol::translate(text, precision, now,
                                                                           space, call.principal)));
  }
  return status.ok() ? call.no_content() : status;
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
