#include "api/http/web_socket.h"

#include <openssl/sha.h>

#include "base/crypto.h"
#include "base/text.h"

namespace weir::api {
namespace {

constexpr std::uint8_t kFinalFrame = 0x80;
constexpr std::size_t kShortFrameBytes = 125;

std::string accept_key_for(std::string_view key) {
  const std::string text = std::string(key) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return encode_base64(digest);
}

}  // namespace

Result<WebSocket> WebSocket::accept(Exchange& exchange, std::string_view protocol) {
  const std::string_view key = trim(exchange.header("Sec-WebSocket-Key"));
  if (!same_word(trim(exchange.header("Upgrade")), "websocket") || key.empty() ||
      trim(exchange.header("Sec-WebSocket-Version")) != "13") {
    return invalid("this route is a WebSocket, of version 13");
  }
  exchange.set_header("Upgrade", "websocket");
  exchange.set_header("Sec-WebSocket-Accept", accept_key_for(key));
  for (const std::string_view offer : split(exchange.header("Sec-WebSocket-Protocol"), ',')) {
    if (trim(offer) == protocol) exchange.set_header("Sec-WebSocket-Protocol", protocol);
  }
  return WebSocket(exchange.switch_protocols());
}

Status WebSocket::send(Opcode opcode, std::string_view payload) {
  if (is_closed_) return {Code::kUnavailable, "the client has gone"};
  const std::size_t size = payload.size();
  const int size_bytes = size <= kShortFrameBytes ? 0 : size <= UINT16_MAX ? 2 : 8;
  std::string header{static_cast<char>(kFinalFrame | opcode),
                     static_cast<char>(size_bytes == 0   ? size
                                       : size_bytes == 2 ? 126
                                                         : 127)};
  for (int byte = size_bytes; byte-- > 0;) header += static_cast<char>(size >> (8 * byte));
  Status status = stream_->write(header, payload);
  is_closed_ = !status.ok() || opcode == kClose;
  return status;
}

Status WebSocket::answer_frames() {
  constexpr std::size_t kHeaderBytes = 6;  // With the mask.
  while (input_.size() >= 2) {
    const std::size_t size = input_[1] & 0x7F;
    const bool is_masked = (input_[1] & 0x80) != 0;
    if (!is_masked || size > kShortFrameBytes) return invalid("the client is not to send messages");
    if (input_.size() < kHeaderBytes + size) break;
    std::string payload = input_.substr(kHeaderBytes, size);
    for (std::size_t i = 0; i < size; ++i)
      payload[i] = static_cast<char>(payload[i] ^ input_[2 + i % 4]);
    const int opcode = input_[0] & 0x0F;
    input_.erase(0, kHeaderBytes + size);
    if (opcode == kPing) WEIR_TRY(send(kPong, payload));
    if (opcode != kClose) continue;
    close();
    return {Code::kUnavailable, "the client has gone"};
  }
  return {};
}

Status WebSocket::wait(std::chrono::milliseconds duration) {
  const auto deadline = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < deadline) {
    const Status status = stream_->read(input_, deadline);
    is_closed_ |= !status.ok();
    WEIR_TRY(status);
    WEIR_TRY(answer_frames());
  }
  return {};
}

void WebSocket::close() {
  constexpr std::string_view kNormalClosure = "\x03\xE8";
  static_cast<void>(send(kClose, kNormalClosure));
}

}  // namespace weir::api
