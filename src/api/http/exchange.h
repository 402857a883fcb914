#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/status.h"

namespace weir::api {

// A connection that has left HTTP. Both calls fail once it has ended.
class RawStream {
 public:
  virtual ~RawStream() = default;

  virtual Status write(std::string_view head, std::string_view rest) = 0;
  // Appends what arrives first, or nothing at the deadline.
  virtual Status read(std::string& input, std::chrono::steady_clock::time_point deadline) = 0;
};

// One HTTP request and its reply, as a handler sees them. It keeps the HTTP library out of the
// handlers. For one thread, which it blocks.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual std::string_view method() const = 0;
  virtual std::string_view target() const = 0;
  // Empty if it is absent.
  virtual std::string_view header(std::string_view name) const = 0;
  virtual bool peer_is_loopback() const = 0;
  virtual std::string_view peer_address() const = 0;
  // The scheme, host and port that the client used.
  virtual std::string origin() const = 0;
  // False once the client has hung up or the hub is stopping. For a handler that waits.
  virtual bool is_open() const = 0;
  // Names this request in the reply.
  virtual std::string_view operation_id() const = 0;
  // The body as sent. Nothing of it is read before this call, so a refused request costs no
  // memory. Call it at most once.
  virtual Result<std::string_view> read_body(std::size_t limit) = 0;

  // The reply is 200 with a JSON body unless these say otherwise. It is sent when the handler
  // returns.
  virtual void set_status(int status) = 0;
  virtual void set_header(std::string_view name, std::string_view value) = 0;
  virtual Buffer& reply() = 0;
  // Sends what the reply holds once that is worth a write, so that a large one needs no more
  // memory than a small one. Never call it under a view of the catalog.
  virtual Status flush_if_large() = 0;
  virtual Status flush() = 0;
  // Drops the reply so far, for an error to take its place. If part has been sent, cuts the
  // connection instead, so that the client cannot take that part for the whole.
  virtual void discard_reply() = 0;
  // Sends 101 with the headers that are set. The connection ends when the handler returns.
  virtual RawStream& switch_protocols() = 0;
};

}  // namespace weir::api
