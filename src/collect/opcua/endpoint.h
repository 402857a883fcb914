#pragma once

#include <stop_token>

#include "collect/opcua/login.h"
#include "collect/opcua/ua.h"

namespace weir::collect::opcua {

// Asks the server what it offers. Nothing in the answer is authenticated.
Result<Owned<UA_GetEndpointsResponse>> discover(const Login& login, const std::stop_token& stop);

// The best that `login` allows, with only the kind of login that it is to use. The result borrows
// from `offers`. An error says what the server offers instead.
Result<UA_EndpointDescription> choose_endpoint(const Login& login, UA_GetEndpointsResponse& offers);

}  // namespace weir::collect::opcua
