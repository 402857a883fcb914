#pragma once

#include <chrono>
#include <string>

#include "link/http.h"
#include "model/json_reader.h"
#include "model/principal.h"

namespace weir::client {

// Where a hub or CONNECT is, and who to be there.
struct Account {
  std::string url;  // Scheme, host and port.
  std::string tenant{kDefaultTenant};
  std::string space{kDefaultNamespace};
  std::string community;
  // Without these, no token is sent.
  std::string client_id;
  std::string client_secret;
  std::string ca_file;
};

// Calls the HTTP API, and keeps a fresh token. For one thread at a time.
class Client {
 public:
  explicit Client(Account account);

  const Account& account() const { return account_; }

  // The request's `url` is a path, already encoded. A leading ~ stands for the account's namespace,
  // which a path under /weir/v1 gets as parameters. Any reply is a success.
  Result<link::HttpReply> send(link::HttpRequest request, const std::stop_token& stop = {});

  // The same, but a reply that is not 2xx becomes a failure with the server's explanation.
  Result<link::HttpReply> call(link::HttpRequest request, const std::stop_token& stop = {});
  Result<Json> call_for_json(std::string method, std::string path, std::string_view body = "");

 private:
  Status log_in(const std::stop_token& stop);
  std::string address_of(std::string path) const;

  Account account_;
  link::HttpClient http_;
  std::string token_;
  std::chrono::steady_clock::time_point renew_at_;
};

// The failure that a reply which is not 2xx stands for, with its Parameters.
Status failure_of(const link::HttpReply& reply);

}  // namespace weir::client
