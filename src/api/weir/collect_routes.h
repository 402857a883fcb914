#pragma once

#include "api/call.h"

// The files that `source_routes` gathers.
namespace weir::api {

Routes source_edit_routes();
Routes probe_routes();
Routes tag_routes();
Routes tag_list_routes();

}  // namespace weir::api
