#pragma once

#include "api/call.h"

namespace weir::api {

// The hub's whole HTTP API: finds a request's route, checks who is asking, and runs the handler.
// Safe to call from any thread.
class Router {
 public:
  Router(hub::Hub& hub, ServerFacts server);

  void handle(Exchange& exchange) const;

 private:
  struct Entry {
    Route route;
    std::vector<std::string> segments;
  };

  Status dispatch(Exchange& exchange) const;
  Status run(const Route& route, Call call) const;

  hub::Hub& hub_;
  const ServerFacts server_;
  std::vector<Entry> entries_;
};

}  // namespace weir::api
