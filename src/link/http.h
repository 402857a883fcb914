#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/time.h"
#include "link/link.h"

namespace weir::link {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

struct HttpOptions {
  TlsOptions tls;
  // A request fails once nothing has moved for this long.
  Ticks patience = std::chrono::seconds(90);
  // Without one, that of the environment is used for other machines.
  std::string proxy;
  // How long a request may still finish after a stop.
  Ticks grace{};
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  HttpHeaders headers;
  std::string_view body;
  // If set, takes the body of a 2xx reply piece by piece. Its failure ends the request.
  std::function<Status(std::string_view)> sink;
};

struct HttpReply {
  int status = 0;
  HttpHeaders headers;
  std::string body;

  bool ok() const { return status / 100 == 2; }
  // Empty if it is absent.
  std::string_view header(std::string_view name) const;
};

// Keeps its connections open between requests, and follows no redirect. For one thread at a time.
class HttpClient {
 public:
  explicit HttpClient(HttpOptions options = {});

  // Any reply is a success. kUnavailable if there was none; the message leaves out the URL, which
  // may hold a secret.
  Result<HttpReply> send(const HttpRequest& request, const std::stop_token& stop = {});

 private:
  HttpOptions options_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

// The host of an http or https URL. Errors never repeat the text.
Result<std::string> check_http_url(const std::string& url);

// A Retry-After header as a pause from `now`; zero if it cannot be read.
Ticks parse_retry_after(std::string_view header, Time now);

// For a path segment or a query value.
std::string percent_encode(std::string_view text);

}  // namespace weir::link
