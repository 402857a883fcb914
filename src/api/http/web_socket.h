#pragma once

#include <chrono>
#include <string>

#include "api/http/exchange.h"

namespace weir::api {

// The server's end of a WebSocket on which only the server has anything to say. Beast's own cannot
// answer a ping without then blocking for a message. For one thread, which it blocks.
class WebSocket {
 public:
  // Fails, with nothing sent, unless the request asks for one. `protocol` is chosen if the client
  // offers it.
  static Result<WebSocket> accept(Exchange& exchange, std::string_view protocol);

  Status send_text(std::string_view text) { return send(kText, text); }
  // Answers the client meanwhile. Fails once that has closed, or the hub is stopping.
  Status wait(std::chrono::milliseconds duration);
  void close();

 private:
  enum Opcode : std::uint8_t { kText = 1, kClose = 8, kPing = 9, kPong = 10 };

  explicit WebSocket(RawStream& stream) : stream_(&stream) {}
  Status send(Opcode opcode, std::string_view payload);
  Status answer_frames();

  RawStream* stream_;
  std::string input_;
  bool is_closed_ = false;
};

}  // namespace weir::api
