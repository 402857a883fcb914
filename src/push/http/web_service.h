#pragma once

#include "link/http.h"
#include "push/destination.h"
#include "push/pacer.h"

namespace weir::push {

struct AccessToken {
  std::string text;
  Ticks lifetime{};
};

// How to reach one web service, and who to be there.
struct WebAccess {
  std::string url;
  link::HttpOptions options;
  link::HttpHeaders headers;
  // If set, gives the bearer token.
  std::function<Result<AccessToken>(link::HttpClient&, Time now, const std::stop_token&)> get_token;
  // Taken out of replies before those are shown, in case the service repeats them.
  std::vector<std::string> secrets;

  void use_client_credentials(const std::string& token_url, const std::string& id,
                              const std::string& secret, const std::string& scope);
};

// `proxy`, `timeout` and those of TLS. The connection must also have a `url`.
SettingList web_link_settings();
Result<WebAccess> read_web_access(const DestinationSettings& settings);

// Sends requests with a fresh token, and says what each reply means for a job.
// For one thread at a time.
class WebService {
 public:
  WebService(WebAccess access, const Clock& clock);

  // Gets a token if one is needed.
  Status log_in(const std::stop_token& stop);
  // The request's `url` follows that of the service. A 2xx reply confirms one message. 400 and 422
  // are kInvalid, 404 kNotFound, 409 kConflict, and 413 kTooLarge.
  Receipt send(link::HttpRequest request, const std::stop_token& stop);

 private:
  Receipt judge(const link::HttpReply& reply) const;
  std::string without_secrets(std::string text) const;

  const WebAccess access_;
  const Clock& clock_;
  link::HttpClient client_;
  std::string token_;
  Steady::time_point renew_at_;
};

// The same receipt, with one kind of failure taken for another.
Receipt recoded(Receipt receipt, Code from, Code to);

}  // namespace weir::push
