#include "api/http/error_reply.h"

#include "base/text.h"
#include "model/json_writer.h"

namespace weir::api {
namespace {

struct Advice {
  int http_status;
  std::string_view resolution;
};

Advice advice_for(Code code) {
  switch (code) {
    case Code::kInvalid:
      return {400, "Correct the request and send it again. Nothing was applied."};
    case Code::kGone:
      return {400, "Go on from a new bookmark."};
    case Code::kUnauthenticated:
      return {
          401,
          "Get a token from /identity/connect/token and send it as 'Authorization: Bearer TOKEN'."};
    case Code::kForbidden:
      return {403, "Use a client that has the right."};
    case Code::kNotFound:
      return {404, "Check the address, or create what is missing first. Nothing was applied."};
    case Code::kConflict:
      return {409, "Use another id or index, or PUT to overwrite. Nothing was applied."};
    case Code::kStale:
      return {409, "Send the request again. Nothing was applied."};
    case Code::kTooLarge:
      return {413, "Send less at a time. Nothing was applied."};
    case Code::kUnavailable:
      return {503, "Send the request again later. /weir/v1/status shows the hub's state."};
    case Code::kOk:
    case Code::kDamaged:
      break;
  }
  return {500, "See /weir/v1/status and the hub's messages."};
}

}  // namespace

void reply_with_error(Exchange& exchange, const Status& failure, std::optional<int> http_status) {
  const Advice advice = advice_for(failure.code());

  const std::string message = as_utf8(failure.message());
  exchange.discard_reply();
  exchange.set_status(http_status.value_or(advice.http_status));

  if (failure.code() == Code::kUnauthenticated) exchange.set_header("WWW-Authenticate", "Bearer");

  JsonWriter json(exchange.reply());
  // Clients differ in which of the two they show.
  json.begin_object()
      .member("OperationId", exchange.operation_id())
      .member("Error", message)
      .member("Reason", message);
  json.member("Resolution", advice.resolution).key("Parameters").begin_object();
  for (const auto& [name, value] : failure.parameters()) json.member(name, value);
  json.end_object().end_object();
}

}  // namespace weir::api
