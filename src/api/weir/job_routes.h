#pragma once

#include "api/call.h"

// The parts of `job_routes`.
namespace weir::api {

Routes job_edit_routes();
Routes forward_routes();
Routes history_size_routes();
Routes why_routes();

// The job in the path, as the body defines it. A secret that the body leaves out is kept.
Result<hub::JobDefinition> job_in_body(Call& call);

}  // namespace weir::api
