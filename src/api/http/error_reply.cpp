#include "api/http/error_reply.h"

#include "access/login_guard.h"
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
    case Code::kUnmet:
      return {412, "Get the object again, and base the change on that. Nothing was applied."};
    case Code::kTooOften:
      return {429, "Check the client's secret, and wait before trying again."};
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

int http_status_of(const Status& failure) { return advice_for(failure.code()).http_status; }

void write_error_members(JsonWriter& json, const Exchange& exchange, const Status& failure) {
  const std::string message = as_utf8(failure.message());
  // Clients differ in which of the two they show.
  json.member("OperationId", exchange.operation_id())
      .member("Error", message)
      .member("Reason", message);
  json.member("Resolution", advice_for(failure.code()).resolution).key("Parameters").begin_object();
  for (const auto& [name, value] : failure.parameters()) json.member(name, value);
  json.end_object();
}

void reply_with_error(Exchange& exchange, const Status& failure, std::optional<int> http_status) {
  exchange.discard_reply();
  exchange.set_status(http_status.value_or(http_status_of(failure)));
  if (failure.code() == Code::kUnauthenticated) exchange.set_header("WWW-Authenticate", "Bearer");
  if (failure.code() == Code::kTooOften)
    exchange.set_header("Retry-After", std::to_string(access::LoginGuard::kPause.count()));
  JsonWriter json(exchange.reply());
  write_error_members(json.begin_object(), exchange, failure);
  json.end_object();
}

}  // namespace weir::api
