#pragma once

#include <boost/asio/buffer.hpp>
#include <boost/asio/error.hpp>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <chrono>

namespace weir::api {

// A blocking stream for Beast that gives up on a stalled peer, which Asio's own cannot.
class TimedSocket {
 public:
  using ErrorCode = boost::system::error_code;
  using Steady = std::chrono::steady_clock;

  explicit TimedSocket(int socket) : socket_(socket) {}

  // Until the next call, reads fail after `total` in all.
  void read_within(Steady::duration total) { read_deadline_ = Steady::now() + total; }
  void finish_writing() const { ::shutdown(socket_, SHUT_WR); }

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, ErrorCode& failure) {
    const auto deadline = std::min(read_deadline_, Steady::now() + kLongestStall);
    const std::size_t count = transfer(buffers, POLLIN, deadline, failure);
    if (count == 0 && !failure) failure = boost::asio::error::eof;
    return count;
  }
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, ErrorCode& failure) {
    return transfer(buffers, POLLOUT, Steady::now() + kLongestStall, failure);
  }

  // Beast's stream concepts ask for the throwing forms, but never call them here.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);

 private:
  static constexpr std::chrono::seconds kLongestStall{120};

  template <typename Buffers>
  std::size_t transfer(const Buffers& buffers, short event, Steady::time_point deadline,
                       ErrorCode& failure) {
    std::array<iovec, 16> parts{};
    msghdr message{.msg_iov = parts.data()};
    for (auto next = boost::asio::buffer_sequence_begin(buffers);
         next != boost::asio::buffer_sequence_end(buffers) && message.msg_iovlen < parts.size();
         ++next) {
      const boost::asio::const_buffer part = *next;
      parts[message.msg_iovlen++] = {const_cast<void*>(part.data()), part.size()};
    }

    for (;;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Steady::now());
      failure = left.count() > 0 ? ErrorCode() : boost::asio::error::timed_out;
      if (failure) return 0;
      const ssize_t count = event == POLLIN
                                ? ::recvmsg(socket_, &message, MSG_DONTWAIT)
                                : ::sendmsg(socket_, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EAGAIN) {
        failure.assign(errno, boost::system::system_category());
        return 0;
      }
      pollfd waiting{socket_, event};
      ::poll(&waiting, 1, static_cast<int>(left.count()));
    }
  }

  int socket_;
  Steady::time_point read_deadline_;
};

}  // namespace weir::api
