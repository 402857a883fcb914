#pragma once

#include "api/call.h"

// One function for each file of handlers.
namespace weir::api {

Routes token_routes();
Routes tenant_routes();
Routes type_routes();
Routes stream_routes();
Routes data_routes();
Routes read_routes();
Routes source_routes();
Routes job_routes();
Routes signup_routes();
Routes line_protocol_routes();
Routes bulk_read_routes();
Routes status_routes();

}  // namespace weir::api
