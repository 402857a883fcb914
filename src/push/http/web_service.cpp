#include "push/http/web_service.h"

#include <boost/algorithm/string/replace.hpp>

#include "base/numbers.h"
#include "base/text.h"
#include "model/json_reader.h"
#include "push/connection_settings.h"

namespace weir::push {
namespace {

using namespace std::chrono_literals;

constexpr Ticks kLongestRetryAfter = 1h;
constexpr std::size_t kShownReplyBytes = 500;
// Anything shorter would turn up in replies by chance.
constexpr std::size_t kShortestSecret = 4;

Code code_of_reply(int status) {
  switch (status) {
    case 400:
    case 422:
      return Code::kInvalid;
    case 401:
      return Code::kUnauthenticated;
    case 404:
      return Code::kNotFound;
    case 409:
      return Code::kConflict;
    case 413:
      return Code::kTooLarge;
    default:
      return Code::kUnavailable;
  }
}

}  // namespace

void WebAccess::use_client_credentials(const std::string& token_url, const std::string& id,
                                       const std::string& secret, const std::string& scope) {
  using link::percent_encode;
  secrets.insert(secrets.end(), {secret, percent_encode(secret)});
  const std::string form = fmt::format(
      "grant_type=client_credentials&client_id={}&client_secret={}{}", percent_encode(id),
      percent_encode(secret), scope.empty() ? "" : "&scope=" + percent_encode(scope));
  get_token = [token_url, form](link::HttpClient& client, Time /*now*/,
                                const std::stop_token& stop) -> Result<AccessToken> {
    const link::HttpReply reply = WEIR_TRY(
        client
            .send(
                {"POST", token_url, {{"Content-Type", "application/x-www-form-urlencoded"}}, form},
                stop)
            .with_context("asking for a token"));
    const Json body = Json::parse(reply.body);
    std::string token = body["access_token"].text();
    if (reply.ok() && !token.empty()) {
      return AccessToken{
          std::move(token),
          std::chrono::seconds(
              parse_integer<std::uint32_t>(body["expires_in"].scalar_text()).value_or(3600))};
    }
    return error(Code::kUnauthenticated, "the credentials got no token: {} {}", reply.status,
                 body["error"].text());
  };
}

SettingList web_link_settings() {
  return joined(
      {{{.name = "proxy",
         .help = "Such as `http://user:password@proxy:3128`. Without it, that of the environment.",
         .secret = true},
        {.name = "timeout",
         .kind = Setting::Kind::kDuration,
         .preset = "30s",
         .help = "A request fails once nothing has moved for this long.",
         .least = 1'000,
         .most = 3'600'000}},
       tls_settings()});
}

Result<WebAccess> read_web_access(const DestinationSettings& settings) {
  const Settings& connection = settings.connection;
  const link::TlsOptions tls = WEIR_TRY(read_tls(settings));
  WebAccess access{std::string(trim(connection.text("url"))),
                   {tls, connection.get<Ticks>("timeout"),
                    connection.find<std::string>("proxy").value_or(""), 1s}};
  WEIR_TRY(connection.check("url", link::check_http_url(access.url)));
  // The library would repeat one that it cannot read, password and all.
  if (connection.has("proxy"))
    WEIR_TRY(connection.check("proxy", link::check_http_url(access.options.proxy)));
  if (!same_word(access.url.substr(0, 6), "https:") && !(tls.ca_file + tls.key_file).empty()) {
    return connection.blame("url", "certificates need an address that starts with https://");
  }
  return access;
}

WebService::WebService(WebAccess access, const Clock& clock)
    : access_(std::move(access)), clock_(clock), client_(access_.options) {}

Status WebService::log_in(const std::stop_token& stop) {
  if (!access_.get_token || Steady::now() < renew_at_) return {};
  const Steady::time_point asked_at = Steady::now();
  Result<AccessToken> token = access_.get_token(client_, clock_.now(), stop);
  // Its own code, so that no record is blamed.
  if (!token.ok())
    return {Code::kUnauthenticated, without_secrets(std::string(token.status().message()))};
  token_ = std::move(token->text);
  renew_at_ = asked_at + token->lifetime * 3 / 4;
  return {};
}

Receipt WebService::send(link::HttpRequest request, const std::stop_token& stop) {
  request.url.insert(0, access_.url);
  for (const auto& header : access_.headers) {
    std::erase_if(request.headers,
                  [&](const auto& own) { return same_word(own.first, header.first); });
    request.headers.push_back(header);
  }
  if (access_.get_token) request.headers.emplace_back("Authorization", "");
  for (bool may_renew = access_.get_token && Steady::now() < renew_at_;; may_renew = false) {
    if (Status logged_in = log_in(stop); !logged_in.ok()) return {0, logged_in};
    if (access_.get_token) request.headers.back().second = "Bearer " + token_;
    Result<link::HttpReply> reply = client_.send(request, stop);
    if (!reply.ok()) {
      const Status failure =
          error(Code::kUnavailable, "no answer from the service: {}", reply.status().message());
      return {0, link::is_hang_up(reply.status()) ? link::as_hang_up(failure) : failure};
    }
    if (reply->status == 401) renew_at_ = {};
    if (reply->status != 401 || !may_renew) return judge(*reply);
  }
}

Receipt WebService::judge(const link::HttpReply& reply) const {
  if (reply.ok()) return {1};
  const std::string_view retry_after = reply.header("Retry-After");
  Code code = code_of_reply(reply.status);
  if (code == Code::kTooLarge && !retry_after.empty()) code = Code::kUnavailable;
  // Weir and CONNECT wrap the cause in an id that is new each time, and would be logged each time.
  const std::string cause =
      Json::parse(reply.body)["Reason"].present() ? Json::parse(reply.body)["Error"].text() : "";
  const std::string body = as_utf8(without_secrets(cause.empty() ? reply.body : cause));
  std::string shown(trim(utf8_prefix(body, kShownReplyBytes)));
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  const std::string_view verb = code == Code::kUnauthenticated ? "refused the credentials with"
                                : reply.status / 100 == 3      ? "has moved, which is not followed:"
                                                               : "answered";
  return {0,
          error(code, "the service {} {}{}{}", verb, reply.status, shown.empty() ? "" : " ", shown),
          std::min(kLongestRetryAfter, link::parse_retry_after(retry_after, clock_.now()))};
}

std::string WebService::without_secrets(std::string text) const {
  std::vector<std::string> secrets = access_.secrets;
  secrets.push_back(token_);
  for (const std::string& secret : secrets) {
    if (secret.size() >= kShortestSecret) boost::replace_all(text, secret, "***");
  }
  return text;
}

Receipt recoded(Receipt receipt, Code from, Code to) {
  if (receipt.status.code() == from) receipt.status = {to, std::string(receipt.status.message())};
  return receipt;
}

}  // namespace weir::push
