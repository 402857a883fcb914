#include "api/http/server.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <fcntl.h>
#include <sys/socket.h>

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "api/http/connection.h"
#include "base/limits.h"
#include "base/logging.h"

namespace weir::api {
namespace {

using namespace std::chrono_literals;
using boost::asio::ip::tcp;

constexpr auto kShutdownPatience = 3s;

bool is_loopback_address(const boost::asio::ip::address& address) {
  if (address.is_v6() && address.to_v6().is_v4_mapped()) {
    return make_address_v4(boost::asio::ip::v4_mapped, address.to_v6()).is_loopback();
  }
  return address.is_loopback();
}

class ThreadedServer final : public HttpServer {
 public:
  // Throws what the socket library throws.
  explicit ThreadedServer(const Address& address)
      : acceptor_(
            context_,
            *tcp::resolver(context_).resolve(address.host, std::to_string(address.port)).begin()),
        endpoint_(acceptor_.local_endpoint()) {}

  ~ThreadedServer() override {
    accepter_.request_stop();
    ::shutdown(acceptor_.native_handle(), SHUT_RDWR);
    if (accepter_.joinable()) accepter_.join();

    std::unique_lock lock(mutex_);
    // First only reading, so that replies under way still go out.
    for (const int direction : {SHUT_RD, SHUT_RDWR}) {
      for (Client& client : open_) ::shutdown(client.socket.native_handle(), direction);
      closed_.wait_for(lock, kShutdownPatience, [this] { return open_.empty(); });
    }
    closed_.wait(lock, [this] { return open_.empty(); });
  }

  Address address() const override { return {endpoint_.address().to_string(), endpoint_.port()}; }
  bool is_loopback() const override { return is_loopback_address(endpoint_.address()); }

  void start(std::optional<Certificate> certificate, Handler handler) override {
    certificate_ = std::move(certificate);
    handler_ = std::move(handler);
    accepter_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) accept_one(stop);
    });
  }

 private:
  struct Client {
    tcp::socket socket;
    std::jthread thread;
  };

  void accept_one(const std::stop_token& stop) {
    boost::system::error_code failure;
    tcp::endpoint peer;
    tcp::socket socket = acceptor_.accept(peer, failure);
    if (failure) {
      // Out of descriptors, most likely, which only closing connections can mend.
      if (!stop.stop_requested()) std::this_thread::sleep_for(50ms);
      return;
    }
    failure = socket.set_option(tcp::no_delay(true), failure);
    move_to_high_descriptor(socket);

    const std::lock_guard lock(mutex_);
    finished_.clear();
    if (open_.size() >= limits::kConnections) return refuse_connection(socket.native_handle());
    const auto client = open_.insert(open_.end(), Client{std::move(socket)});
    try {
      client->thread = std::jthread([this, client, peer] { serve(client, peer); });
    } catch (const std::system_error& cause) {
      warn("a connection was refused: {}", cause.what());
      refuse_connection(client->socket.native_handle());
      open_.erase(client);
    }
  }

  // The Modbus and MQTT libraries wait with select, which takes only low descriptors, so a crowd
  // of clients must not use those up.
  void move_to_high_descriptor(tcp::socket& socket) const {
    const int high = ::fcntl(socket.native_handle(), F_DUPFD_CLOEXEC, FD_SETSIZE);
    if (high < 0) return;
    boost::system::error_code ignored;
    ignored = socket.close(ignored);
    ignored = socket.assign(endpoint_.protocol(), high, ignored);
  }

  void serve(std::list<Client>::iterator client, const tcp::endpoint& peer) {
    pthread_setname_np(pthread_self(), "http");
    serve_connection(client->socket.native_handle(),
                     {peer.address().to_string(), is_loopback_address(peer.address())},
                     certificate_ ? &*certificate_ : nullptr, handler_);
    const std::lock_guard lock(mutex_);
    boost::system::error_code ignored;
    ignored = client->socket.close(ignored);
    finished_.splice(finished_.end(), open_, client);
    closed_.notify_all();
  }

  boost::asio::io_context context_;
  tcp::acceptor acceptor_;
  const tcp::endpoint endpoint_;
  std::optional<Certificate> certificate_;
  Handler handler_;

  std::mutex mutex_;
  std::condition_variable closed_;
  std::list<Client> open_;
  std::list<Client> finished_;  // Their threads are still to be joined.
  std::jthread accepter_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::listen(const Address& address) {
  try {
    return std::make_unique<ThreadedServer>(address);
  } catch (const boost::system::system_error& cause) {
    return error(Code::kUnavailable,
                 "cannot listen on {}: {}; choose another address with --listen", address.text(),
                 cause.code().message());
  }
}

}  // namespace weir::api
