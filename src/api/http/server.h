#pragma once

#include <functional>
#include <memory>

#include "api/http/certificate.h"
#include "api/http/exchange.h"
#include "base/address.h"

namespace weir::api {

// Serves HTTP/1.1 with a thread per connection. A request that waits on a sync or a slow reader
// then delays no other, and writers that wait together share their sync.
class HttpServer {
 public:
  using Handler = std::function<void(Exchange&)>;

  // Takes the port. Clients that connect wait until `start`.
  static Result<std::unique_ptr<HttpServer>> listen(const Address& address);
  // Lets requests under way finish, for a few seconds, and waits for their threads.
  virtual ~HttpServer() = default;

  // With the port filled in, if zero was asked for.
  virtual Address address() const = 0;
  virtual bool is_loopback() const = 0;
  // With a certificate, every connection must use TLS.
  virtual void start(std::optional<Certificate> certificate, Handler handler) = 0;
};

}  // namespace weir::api
