#pragma once

#include "api/http/server.h"

namespace weir::api {

struct Peer {
  std::string address;
  bool is_loopback = false;
};

// Answers requests on a connected socket until either side is done. The caller closes it.
void serve_connection(int socket, const Peer& peer, const Certificate* certificate,
                      const HttpServer::Handler& handler);

// Says that the hub is busy, without waiting.
void refuse_connection(int socket);

}  // namespace weir::api
