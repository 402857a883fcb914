#include "api/console/bundle.h"
#include "api/identity/credentials.h"
#include "api/routes.h"
#include "base/hash.h"
#include "base/text.h"

namespace weir::api {
namespace {

// Trusted Types with no policy leave no way to turn text into markup.
constexpr std::string_view kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

Status send_console_file(Call& call) {
  const std::string name = call.arguments.empty() ? "index.html" : call.arguments[0];
  const auto files = console_files();
  const auto file = std::ranges::find(files, name, &ConsoleFile::name);
  if (file == files.end()) return error(Code::kNotFound, "the console has no file {}", quote(name));

  Exchange& exchange = call.exchange;
  const std::string version = fmt::format(R"("{:x}")", hash_bytes(file->bytes));
  exchange.set_header("Content-Security-Policy", kContentPolicy);
  exchange.set_header("Referrer-Policy", "no-referrer");
  exchange.set_header("Cache-Control", "no-cache");
  exchange.set_header("ETag", version);
  if (exchange.header("If-None-Match") == version) {
    exchange.set_status(304);
    return {};
  }
  exchange.set_header("Content-Type", file->media_type);
  exchange.reply().append(file->bytes);
  return {};
}

Status issue_sign_in_link(Call& call) {
  const auto token = bearer_token(call.exchange);
  if (!token) return Status(Code::kUnauthenticated, "a sign-in link stands for a bearer token");
  const std::string code =
      call.hub.directory().sign_in_codes.issue(call.principal.client_id, std::string(*token));
  call.exchange.set_header("Cache-Control", "no-store");
  JsonWriter json = call.reply(201);
  // A browser sends the part after # to no server.
  json.begin_object().member("link", call.exchange.origin() + "/#/sign-in?code=" + code);
  json.member("expires_in", access::SignInCodes::kLifetime.count()).end_object();
  return {};
}

Status redeem_sign_in_link(Call& call) {
  const Json body = Json::parse(WEIR_TRY(call.body(limits::kAnonymousBodyBytes)));
  const std::string code = body["code"].text();
  WEIR_TRY(body.status());
  const std::string token = WEIR_TRY(call.hub.directory().sign_in_codes.redeem(code));
  call.exchange.set_header("Cache-Control", "no-store");
  call.reply().begin_object().member("access_token", token).end_object();
  return {};
}

Status describe_caller(Call& call) {
  constexpr std::array kRoles{"none", "reader", "writer", "administrator"};
  const Principal& caller = call.principal;
  JsonWriter json = call.reply();
  json.begin_object().member("client", caller.client_id).member("tenant", caller.tenant);
  json.member("role", kRoles.at(static_cast<std::size_t>(caller.greatest_right)));
  json.member("hub_wide", caller.hub_wide).end_object();
  return {};
}

}  // namespace

Routes console_routes() {
  return {
      {"GET", "/", send_console_file, "The web console", "-> 200 text/html", Access::kPublic},
      {"GET", "/console/{file}", send_console_file, "A script, style or icon of the console",
       "-> 200 */*", Access::kPublic},
      {"POST", "/weir/v1/sign-in/link", issue_sign_in_link,
       "Makes a link that signs a browser in with the caller's token, once", "-> 201 object"},
      {"POST", "/weir/v1/sign-in", redeem_sign_in_link, "Exchanges a link's code for its token",
       "object -> 200 object", Access::kPublic},
      {"GET", "/weir/v1/me", describe_caller, "Gives the caller's id, tenant and role"},
  };
}

}  // namespace weir::api
