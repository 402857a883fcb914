#include "api/http/timed_socket.h"

#include <boost/asio/error.hpp>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

namespace weir::api {
namespace {

constexpr std::chrono::seconds kLongestStall{120};

}  // namespace

TimedSocket::TimedSocket(int socket) : socket_(socket) { ::fcntl(socket, F_SETFL, O_NONBLOCK); }

TimedSocket::~TimedSocket() {
  if (tls_ != nullptr && SSL_is_init_finished(tls_) == 1) SSL_shutdown(tls_);
  SSL_free(tls_);
}

bool TimedSocket::start_tls(const Certificate& certificate) {
  char first = 0;
  if (!await(POLLIN, read_deadline_) || ::recv(socket_, &first, 1, MSG_PEEK) != 1 ||
      first != SSL3_RT_HANDSHAKE) {
    return false;
  }
  // The first read does the handshake.
  tls_ = SSL_new(certificate.context());
  WEIR_CHECK(tls_ != nullptr);
  SSL_set_fd(tls_, socket_);
  SSL_set_accept_state(tls_);
  return true;
}

void TimedSocket::finish_writing() const {
  if (tls_ != nullptr) SSL_shutdown(tls_);
  ::shutdown(socket_, SHUT_WR);
}

bool TimedSocket::has_ended() const {
  pollfd state{socket_, POLLRDHUP};
  return ::poll(&state, 1, 0) > 0;
}

bool TimedSocket::await(short event, Steady::time_point deadline) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Steady::now());
  pollfd waiting{socket_, event};
  return left.count() > 0 && ::poll(&waiting, 1, static_cast<int>(left.count())) != 0;
}

TimedSocket::Attempt TimedSocket::try_plain(Parts& parts, bool is_read) const {
  msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  const ssize_t count =
      is_read ? ::recvmsg(socket_, &message, 0) : ::sendmsg(socket_, &message, MSG_NOSIGNAL);
  if (count > 0) return {static_cast<std::size_t>(count)};
  if (count == 0) return {.failure = boost::asio::error::eof};
  if (errno == EAGAIN) return {.awaited = static_cast<short>(is_read ? POLLIN : POLLOUT)};
  return {.failure = {errno, boost::system::system_category()}};
}

TimedSocket::Attempt TimedSocket::try_tls(const Parts& parts, bool is_read) {
  iovec bytes = parts.front();
  if (!is_read && bytes.iov_len < SSL3_RT_MAX_PLAIN_LENGTH) {
    record_.clear();
    for (const iovec& part : parts) {
      record_.append(static_cast<const char*>(part.iov_base),
                     std::min(part.iov_len, SSL3_RT_MAX_PLAIN_LENGTH - record_.size()));
    }
    bytes = {record_.data(), record_.size()};
  }
  ERR_clear_error();
  std::size_t count = 0;
  const int outcome = is_read ? SSL_read_ex(tls_, bytes.iov_base, bytes.iov_len, &count)
                              : SSL_write_ex(tls_, bytes.iov_base, bytes.iov_len, &count);
  switch (SSL_get_error(tls_, outcome)) {
    case SSL_ERROR_NONE:
      return {count};
    case SSL_ERROR_WANT_READ:
      return {.awaited = POLLIN};
    case SSL_ERROR_WANT_WRITE:
      return {.awaited = POLLOUT};
    default:
      // Nothing more may be sent after a fatal error.
      SSL_set_quiet_shutdown(tls_, 1);
      return {.failure = boost::asio::error::eof};
  }
}

std::size_t TimedSocket::transfer(Parts parts, bool is_read, ErrorCode& failure) {
  failure = {};
  if (parts.empty()) return 0;
  const auto now = Steady::now();
  const auto deadline =
      is_read ? std::min(read_deadline_, now + kLongestStall) : now + kLongestStall;
  for (bool in_time = now < deadline; in_time;) {
    const Attempt attempt = tls_ != nullptr ? try_tls(parts, is_read) : try_plain(parts, is_read);
    failure = attempt.failure;
    if (attempt.awaited == 0) return attempt.count;
    in_time = await(attempt.awaited, deadline);
  }
  failure = boost::asio::error::timed_out;
  return 0;
}

}  // namespace weir::api
