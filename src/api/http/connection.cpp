#include "api/http/connection.h"

#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "api/http/error_reply.h"
#include "api/http/timed_socket.h"
#include "base/crypto.h"
#include "base/limits.h"
#include "base/text.h"

namespace weir::api {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace http = boost::beast::http;

// For the next request to arrive with all its headers, and then for its body.
constexpr auto kHeaderPatience = 2min;
constexpr auto kBodyPatience = 30min;
constexpr auto kHandshakePatience = 30s;
constexpr auto kLingerPatience = 5s;
constexpr std::size_t kReadBytes = 64 * limits::kKiB;
constexpr std::size_t kChunkBytes = 256 * limits::kKiB;
// A body that its handler did not want is read up to this size, to keep the connection.
constexpr std::size_t kSkippedBodyBytes = 16 * limits::kKiB;

class BeastExchange final : public Exchange, private RawStream {
 public:
  BeastExchange(TimedSocket& socket, boost::beast::flat_buffer& input, const Peer& peer)
      : socket_(socket), input_(input), peer_(peer) {
    parser_.header_limit(limits::kHeaderBytes);
    parser_.body_limit(UINT64_MAX);
  }

  // Returns whether the connection can take another request.
  bool run(const HttpServer::Handler& handler) {
    socket_.read_within(kHeaderPatience);
    TimedSocket::ErrorCode failure;
    http::read_header(socket_, input_, parser_, failure);
    // The parser would take such a body for none, or pass it on still encoded.
    const std::string_view coding = failure ? "" : trim(header("Transfer-Encoding"));
    if (!coding.empty() && !same_word(coding, "chunked"))
      failure = http::error::bad_transfer_encoding;
    is_malformed_ = failure.failed();
    if (!failure) {
      handler(*this);
      if (response_.result() == http::status::switching_protocols) {
        linger();
        return false;
      }
      if (!body_wanted_ && !expects_continue()) static_cast<void>(read_body(kSkippedBodyBytes));
    } else if (failure == http::error::header_limit) {
      reply_with_error(*this, error(Code::kTooLarge, "the address and headers exceed {} KiB",
                                    limits::kHeaderBytes / limits::kKiB));
    } else if (failure != http::error::end_of_stream && failure != asio::error::timed_out) {
      reply_with_error(*this, invalid("the request is not valid HTTP: {}", failure.message()));
    } else {
      return false;
    }
    finish_reply();
    if (!failure_ && !is_read_whole()) linger();
    return !failure_ && response_.keep_alive();
  }

  std::string_view method() const override { return parser_.get().method_string(); }
  std::string_view target() const override { return parser_.get().target(); }
  std::string_view header(std::string_view name) const override { return parser_.get()[name]; }
  bool peer_is_loopback() const override { return peer_.is_loopback; }
  std::string_view peer_address() const override { return peer_.address; }
  std::string origin() const override {
    return (socket_.is_encrypted() ? "https://" : "http://") + as_utf8(header("Host"));
  }
  bool is_open() const override { return !socket_.has_ended(); }
  std::string_view operation_id() const override { return operation_id_; }

  Result<std::string_view> read_body(std::size_t limit) override {
    body_wanted_ = true;
    TimedSocket::ErrorCode failure;
    if (parser_.content_length().value_or(0) > limit) {
      failure = http::error::body_limit;
    } else if (!parser_.is_done()) {
      if (expects_continue()) {
        http::write(socket_, http::response<http::empty_body>(http::status::continue_, 11),
                    failure_);
      }
      parser_.body_limit(limit);
      if (parser_.content_length().value_or(limit) > input_.capacity()) input_.reserve(kReadBytes);
      socket_.read_within(kBodyPatience);
      http::read(socket_, input_, parser_, failure);
    }
    if (failure == http::error::body_limit) {
      return error(Code::kTooLarge, "the body is larger than {} bytes; split it and resend", limit);
    }
    if (failure) return invalid("the body did not arrive whole: {}", failure.message());
    return std::string_view(parser_.get().body());
  }

  void set_status(int status) override { response_.result(status); }
  void set_header(std::string_view name, std::string_view value) override {
    response_.set(name, value);
  }
  Buffer& reply() override { return reply_; }

  Status flush_if_large() override {
    // Without chunks, a client could not tell a reply that was cut off from a whole one.
    return reply_.size() < kChunkBytes || parser_.get().version() < 11 ? Status() : flush();
  }

  Status flush() override {
    if (!std::exchange(is_streaming_, true)) {
      prepare_header();
      // HTTP/1.0 has no chunks, so there the end of the connection ends the reply.
      response_.version() >= 11 ? response_.chunked(true) : response_.keep_alive(false);
      http::response_serializer<http::span_body<const char>> serializer(response_);
      http::write_header(socket_, serializer, failure_);
    }
    write_chunk();
    return connection_status();
  }

  void discard_reply() override {
    reply_.clear();
    response_.erase(http::field::content_type);
    if (is_streaming_) failure_ = asio::error::connection_aborted;
  }

  RawStream& switch_protocols() override {
    response_.result(http::status::switching_protocols);
    response_.set(http::field::connection, "Upgrade");
    http::response_serializer<http::span_body<const char>> serializer(response_);
    http::write_header(socket_, serializer, failure_);
    return *this;
  }

 private:
  Status connection_status() const {
    return failure_ ? Status(Code::kUnavailable, "the client has gone") : Status();
  }

  Status write(std::string_view head, std::string_view rest) override {
    if (!failure_)
      asio::write(socket_, std::array{asio::buffer(head), asio::buffer(rest)}, failure_);
    return connection_status();
  }

  Status read(std::string& input, std::chrono::steady_clock::time_point deadline) override {
    std::array<char, limits::kKiB> bytes{};
    socket_.read_within(deadline - std::chrono::steady_clock::now());
    if (!failure_) input.append(bytes.data(), socket_.read_some(asio::buffer(bytes), failure_));
    if (failure_ == asio::error::timed_out) failure_ = {};
    return connection_status();
  }

  bool is_read_whole() const { return parser_.is_done() && !is_malformed_; }
  bool expects_continue() const { return same_word(header("Expect"), "100-continue"); }

  void prepare_header() {
    if (!reply_.empty() && response_.count(http::field::content_type) == 0) {
      // Without a charset, which one of AVEVA's clients cannot handle.
      response_.set(http::field::content_type, "application/json");
    }
    response_.set("X-Content-Type-Options", "nosniff");
    response_.set("Operation-Id", operation_id_);
    if (parser_.is_header_done()) response_.version(parser_.get().version());
    response_.keep_alive(is_read_whole() && parser_.get().keep_alive());
  }

  void write_chunk() {
    if (failure_ || reply_.empty()) return reply_.clear();
    const auto bytes = asio::buffer(reply_.view());
    response_.chunked() ? asio::write(socket_, http::make_chunk(bytes), failure_)
                        : asio::write(socket_, bytes, failure_);
    reply_.clear();
  }

  void finish_reply() {
    if (is_streaming_) {
      write_chunk();
      if (!failure_ && response_.chunked()) asio::write(socket_, http::make_chunk_last(), failure_);
      return;
    }
    prepare_header();
    if (response_.result() != http::status::no_content) response_.content_length(reply_.size());
    if (parser_.get().method() != http::verb::head)
      response_.body() = {reply_.data(), reply_.size()};
    http::write(socket_, response_, failure_);
  }

  // Closing with unread input resets the connection, and the client may then miss the reply.
  void linger() {
    socket_.finish_writing();
    socket_.read_within(kLingerPatience);
    input_.clear();
    while (!failure_) socket_.read_some(input_.prepare(kReadBytes), failure_);
  }

  TimedSocket& socket_;
  boost::beast::flat_buffer& input_;
  const Peer& peer_;
  const std::string operation_id_ = random_guid();
  http::request_parser<http::string_body> parser_;
  bool is_malformed_ = false;
  bool body_wanted_ = false;

  http::response<http::span_body<const char>> response_;
  Buffer reply_;
  bool is_streaming_ = false;
  TimedSocket::ErrorCode failure_;  // Once set, the connection is of no more use.
};

}  // namespace

void serve_connection(int socket, const Peer& peer, const Certificate* certificate,
                      const HttpServer::Handler& handler) {
  TimedSocket stream(socket);
  const HttpServer::Handler refuse = [](Exchange& exchange) {
    reply_with_error(exchange, invalid("this hub takes only TLS; use https:// instead of http://"));
  };
  stream.read_within(kHandshakePatience);
  const bool is_refused = certificate != nullptr && !stream.start_tls(*certificate);
  // The limit also bounds the lines between the chunks of a body.
  boost::beast::flat_buffer input(2 * kReadBytes);
  input.reserve(2 * limits::kKiB);
  while (BeastExchange(stream, input, peer).run(is_refused ? refuse : handler)) {
  }
}

void refuse_connection(int socket) {
  constexpr std::string_view kBusy =
      "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: 0\r\n"
      "Retry-After: 1\r\n\r\n";
  ::send(socket, kBusy.data(), kBusy.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace weir::api
