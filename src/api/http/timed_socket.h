#pragma once

#include <boost/asio/buffer.hpp>
#include <boost/container/static_vector.hpp>
#include <boost/system/error_code.hpp>
#include <sys/uio.h>

#include <chrono>
#include <span>

#include "api/http/certificate.h"

struct ssl_st;

namespace weir::api {

// A blocking stream for Beast, plain or TLS, that gives up on a stalled peer, which Asio's own
// cannot.
class TimedSocket {
 public:
  using ErrorCode = boost::system::error_code;
  using Steady = std::chrono::steady_clock;

  explicit TimedSocket(int socket);
  TimedSocket(const TimedSocket&) = delete;
  ~TimedSocket();

  // False, and the stream stays plain, if the peer does not open with TLS.
  bool start_tls(const Certificate& certificate);
  bool is_encrypted() const { return tls_ != nullptr; }

  // Until the next call, reads fail after `total` in all.
  void read_within(Steady::duration total) { read_deadline_ = Steady::now() + total; }
  void finish_writing() const;
  // Whether nothing more can arrive.
  bool has_ended() const;

  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers, ErrorCode& failure) {
    return transfer(parts_of(buffers), true, failure);
  }

  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers, ErrorCode& failure) {
    return transfer(parts_of(buffers), false, failure);
  }

  // Beast's stream concepts ask for the throwing forms, but never call them here.
  template <typename Buffers>
  std::size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  std::size_t write_some(const Buffers& buffers);

 private:
  using Parts = boost::container::static_vector<iovec, 16>;

  // Bytes moved, or else what to wait for, or else a failure.
  struct Attempt {
    std::size_t count = 0;
    short awaited = 0;
    ErrorCode failure;
  };

  template <typename Buffers>
  static Parts parts_of(const Buffers& buffers) {
    Parts parts;
    for (auto next = boost::asio::buffer_sequence_begin(buffers);
         next != boost::asio::buffer_sequence_end(buffers) && parts.size() < parts.capacity();
         ++next) {
      const boost::asio::const_buffer part = *next;
      if (part.size() > 0) parts.push_back({const_cast<void*>(part.data()), part.size()});
    }
    return parts;
  }

  std::size_t transfer(Parts parts, bool is_read, ErrorCode& failure);
  Attempt try_plain(Parts& parts, bool is_read) const;
  Attempt try_tls(const Parts& parts, bool is_read);
  bool await(short event, Steady::time_point deadline) const;

  int socket_;
  ssl_st* tls_ = nullptr;
  std::string record_;  // Small parts of a write, gathered into one TLS record.
  Steady::time_point read_deadline_;
};

}  // namespace weir::api
