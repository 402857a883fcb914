#include "api/identity/credentials.h"
#include "api/routes.h"
#include "base/text.h"

namespace weir::api {
namespace {

constexpr std::string_view kTokenPath = "/identity/connect/token";

Status discover(Call& call) {
  // Clients check that the endpoint is at the address that they used.
  const std::string root = call.exchange.origin();
  JsonWriter json = call.reply();
  json.begin_object().member("issuer", root + "/identity");
  json.member("token_endpoint", root + std::string(kTokenPath));
  json.key("grant_types_supported").begin_array().value("client_credentials").end_array();
  // For the commands, which look for admin.json there.
  if (is_local_program(call.exchange))
    json.member("weir_data_folder", as_utf8(call.server.data_folder));
  json.end_object();
  return {};
}

// In the form of OAuth 2, not that of SDS.
Status refuse(Call& call, std::string_view code, std::string_view description, int status = 400) {
  call.reply(status)
      .begin_object()
      .member("error", code)
      .member("error_description", description)
      .end_object();
  return {};
}

Status issue_token(Call& call) {
  call.exchange.set_header("Cache-Control", "no-store");
  const auto form = Query::parse(trim(WEIR_TRY(call.body(limits::kAnonymousBodyBytes))));
  if (!form.ok()) return refuse(call, "invalid_request", "the body is not form-encoded");
  if (form->get("grant_type") != "client_credentials") {
    return refuse(call, "unsupported_grant_type", "send a form with grant_type=client_credentials");
  }
  const auto given =
      secret_in_header(call.exchange)
          .value_or(access::Directory::Login{std::string(form->get("client_id").value_or("")),
                                             std::string(form->get("client_secret").value_or("")),
                                             std::string(call.exchange.peer_address())});
  const auto token = call.hub.directory().issue_token(given);
  if (token.status().code() == Code::kTooOften) {
    call.exchange.set_header("Retry-After", std::to_string(access::LoginGuard::kPause.count()));
    return refuse(call, "slow_down", token.status().message(), 429);
  }
  if (!token.ok()) return refuse(call, "invalid_client", token.status().message());

  JsonWriter json = call.reply();
  json.begin_object().member("access_token", token->text);
  json.member("expires_in", token->lifetime.count());
  json.member("token_type", "Bearer").end_object();
  return {};
}

}  // namespace

Routes token_routes() {
  return {
      {"GET", "/identity/.well-known/openid-configuration", discover, "Names the token route",
       "-> 200 object", Access::kPublic},
      {"POST", kTokenPath, issue_token, "Exchanges a client's secret for a token",
       "application/x-www-form-urlencoded -> 200 Token", Access::kPublic},
  };
}

}  // namespace weir::api
