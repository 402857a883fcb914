#pragma once

#include <optional>
#include <string>

#include "api/call.h"

namespace weir::api {

// From `Authorization: Basic ...` or `Authorization: Token id:secret`.
std::optional<access::Directory::Login> secret_in_header(const Exchange& exchange);

// Whether the request is from a program on this machine, rather than a web page or a proxy's
// client.
bool is_local_program(const Exchange& exchange);

Result<Principal> authenticate(access::Directory& directory, const Exchange& exchange,
                               Access access, bool anonymous_loopback);

std::optional<std::string_view> bearer_token(const Exchange& exchange);

}  // namespace weir::api
