#pragma once

#include "api/call.h"

// The parts of `job_routes`.
namespace weir::api {

Routes forward_routes();
Routes history_size_routes();
Routes why_routes();

}  // namespace weir::api
