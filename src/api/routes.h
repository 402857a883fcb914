#pragma once

#include "api/call.h"

namespace weir::api {

Routes all_routes();

// Its pattern in full, without the parameters.
std::string path_of(const Route& route);

// One function for each file of handlers.
Routes token_routes();
Routes tenant_routes();
Routes type_routes();
Routes stream_routes();
Routes metadata_routes();
Routes view_definition_routes();
Routes access_list_routes();
Routes client_routes();
Routes role_routes();
Routes community_routes();
Routes data_routes();
Routes table_routes();
Routes omf_routes();
Routes update_routes();
Routes openapi_routes();
Routes console_routes();
Routes snapshot_routes();
Routes declaration_routes();
Routes read_routes();
Routes join_routes();
Routes patch_routes();
Routes view_map_routes();
Routes unit_routes();
Routes described_routes();
Routes source_routes();
Routes job_routes();
Routes signup_routes();
Routes line_protocol_routes();
Routes bulk_read_routes();
Routes status_routes();

}  // namespace weir::api
