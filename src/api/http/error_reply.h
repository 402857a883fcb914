#pragma once

#include <optional>

#include "api/http/exchange.h"

namespace weir::api {

// Replaces the reply with the SDS error body. The HTTP status follows from the failure's code
// unless one is given.
void reply_with_error(Exchange& exchange, const Status& failure,
                      std::optional<int> http_status = std::nullopt);

}  // namespace weir::api
