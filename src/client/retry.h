#pragma once

#include "client/client.h"

namespace weir::client {

// Fails at once on `stop`.
Status pause(Ticks duration, const std::stop_token& stop);

// Like `Client::call`, but tries a few more times after 408, 429, 5xx or no reply, and waits as
// long as Retry-After asks. Only for requests that may safely happen twice.
Result<std::string> call_patiently(Client& client, const link::HttpRequest& request,
                                   const std::stop_token& stop);
Result<Json> call_patiently_for_json(Client& client, const link::HttpRequest& request,
                                     const std::stop_token& stop);

// A reply that cannot be understood is the server's fault, not the caller's.
Status garbled(const Status& reading);

}  // namespace weir::client
