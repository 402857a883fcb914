#include "api/routes.h"

namespace weir::api {

Routes all_routes() {
  Routes all;
  // The busiest first, since a request tries them in order.
  for (const auto routes : {line_protocol_routes,
                            omf_routes,
                            data_routes,
                            table_routes,
                            update_routes,
                            signup_routes,
                            read_routes,
                            bulk_read_routes,
                            status_routes,
                            stream_routes,
                            metadata_routes,
                            type_routes,
                            view_definition_routes,
                            access_list_routes,
                            tenant_routes,
                            token_routes,
                            client_routes,
                            role_routes,
                            community_routes,
                            source_routes,
                            job_routes,
                            openapi_routes,
                            join_routes,
                            patch_routes,
                            view_map_routes,
                            unit_routes,
                            described_routes,
                            console_routes,
                            snapshot_routes,
                            declaration_routes}) {
    std::ranges::copy(routes(), std::back_inserter(all));
  }
  return all;
}

std::string path_of(const Route& route) {
  std::string path(route.pattern.substr(0, route.pattern.find('?')));
  if (path.starts_with('~'))
    path.replace(0, 1, "/api/v1/Tenants/{tenantId}/Namespaces/{namespaceId}");
  return path;
}

}  // namespace weir::api
