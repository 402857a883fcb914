#pragma once

#include <optional>

#include "api/http/exchange.h"
#include "model/json_writer.h"

namespace weir::api {

int http_status_of(const Status& failure);

// Those of the SDS error body, into an open object.
void write_error_members(JsonWriter& json, const Exchange& exchange, const Status& failure);

// Replaces the reply with the SDS error body. The HTTP status follows from the failure's code
// unless one is given.
void reply_with_error(Exchange& exchange, const Status& failure,
                      std::optional<int> http_status = std::nullopt);

}  // namespace weir::api
