#include "client/client.h"

#include "base/text.h"

namespace weir::client {
namespace {

using link::percent_encode;

Code code_of(int http_status) {
  switch (http_status) {
    case 401:
      return Code::kUnauthenticated;
    case 403:
      return Code::kForbidden;
    case 404:
      return Code::kNotFound;
    case 409:
    case 412:
      return Code::kConflict;
    case 413:
      return Code::kTooLarge;
    default:
      return http_status == 408 || http_status == 429 || http_status >= 500 ? Code::kUnavailable
                                                                            : Code::kInvalid;
  }
}

}  // namespace

Status failure_of(const link::HttpReply& reply) {
  const Json body = Json::parse(reply.body);
  std::string message;
  for (const std::string_view member : {"error_description", "Error", "Message"}) {
    if (message.empty()) message = body[member].text();
  }
  if (const std::string reason = body["Reason"].text(); !reason.empty() && reason != message) {
    message += " " + reason;
  }
  if (message.empty())
    message = fmt::format("the server answered {} {}", reply.status, quote(reply.body));
  Status failure(code_of(reply.status), message);
  for (const auto& [name, value] : body["Parameters"].members()) {
    failure = failure.with_parameter(name, value.scalar_text());
  }
  return failure;
}

Client::Client(Account account) : account_(std::move(account)), http_({.tls = {account_.ca_file}}) {
  while (account_.url.ends_with('/')) account_.url.pop_back();
}

std::string Client::address_of(std::string path) const {
  const std::string tenant = percent_encode(account_.tenant);
  const std::string space = percent_encode(account_.space);
  if (path.starts_with('~')) {
    path.replace(0, 1, fmt::format("/api/v1/Tenants/{}/Namespaces/{}", tenant, space));
  } else if (path.starts_with("/weir/v1/")) {
    path += fmt::format("{}tenant={}&namespace={}", path.find('?') == path.npos ? '?' : '&', tenant,
                        space);
  }
  return account_.url + path;
}

Status Client::log_in(const std::stop_token& stop) {
  const auto asked_at = std::chrono::steady_clock::now();
  const std::string form =
      fmt::format("grant_type=client_credentials&client_id={}&client_secret={}",
                  percent_encode(account_.client_id), percent_encode(account_.client_secret));
  const link::HttpReply reply =
      WEIR_TRY(http_.send({"POST",
                           account_.url + "/identity/connect/token",
                           {{"Content-Type", "application/x-www-form-urlencoded"}},
                           form},
                          stop));
  if (!reply.ok()) {
    const Status failure = failure_of(reply);
    return error(failure.code() == Code::kUnavailable ? Code::kUnavailable : Code::kUnauthenticated,
                 "client {} could not log in: {}", quote(account_.client_id), failure.message());
  }
  const Json body = Json::parse(reply.body);
  token_ = body["access_token"].text();
  renew_at_ =
      asked_at +
      std::chrono::seconds(std::clamp<std::int64_t>(body["expires_in"].integer(), 0, 3600) * 3 / 4);
  return body.status().with_context("the reply to the login");
}

Result<link::HttpReply> Client::send(link::HttpRequest request, const std::stop_token& stop) {
  request.url = address_of(std::move(request.url));
  const auto has_header = [&](std::string_view name) {
    return std::ranges::any_of(request.headers,
                               [&](auto& each) { return same_word(each.first, name); });
  };
  if (!has_header("Content-Type")) request.headers.emplace_back("Content-Type", "application/json");
  if (!has_header("Accept-Verbosity")) request.headers.emplace_back("Accept-Verbosity", "verbose");
  if (!account_.community.empty()) request.headers.emplace_back("Community-Id", account_.community);
  if (account_.client_id.empty()) return http_.send(request, stop);

  std::string& authorization = request.headers.emplace_back("Authorization", "").second;
  for (bool is_fresh = token_.empty() || std::chrono::steady_clock::now() >= renew_at_;;
       is_fresh = true) {
    if (is_fresh) WEIR_TRY(log_in(stop));
    authorization = "Bearer " + token_;
    link::HttpReply reply = WEIR_TRY(http_.send(request, stop));
    if (reply.status != 401 || is_fresh) return reply;
  }
}

Result<link::HttpReply> Client::call(link::HttpRequest request, const std::stop_token& stop) {
  link::HttpReply reply = WEIR_TRY(send(std::move(request), stop));
  if (reply.ok()) return reply;
  return failure_of(reply);
}

Result<Json> Client::call_for_json(std::string method, std::string path, std::string_view body) {
  const link::HttpReply reply = WEIR_TRY(call({std::move(method), std::move(path), {}, body}));
  Json json = Json::parse(reply.body.empty() ? "{}" : reply.body);
  WEIR_TRY(json.status().with_context("the server's reply"));
  return json;
}

}  // namespace weir::client
