#include "api/routes.h"

namespace weir::api {
namespace {

using access::Role;

void write_role(JsonWriter& json, const Role& role) {
  constexpr int kTenantScope = 1;
  constexpr int kCommunityScope = 2;
  // AVEVA's clients find a community's member role by this.
  constexpr std::string_view kMemberRoleType = "f79a55da-7c76-4600-a809-0f62ca9971d9";
  const bool is_member_role = !role.community.empty();
  json.begin_object()
      .member("Id", role.id)
      .member("Name", role.name)
      .member_or_null("Description", role.description);
  json.member("RoleScope", is_member_role ? kCommunityScope : kTenantScope)
      .member("TenantId", role.tenant);
  json.member_or_null("CommunityId", role.community)
      .member_or_null("RoleTypeId", is_member_role ? kMemberRoleType : "");
  json.end_object();
}

Status reply_with_role(Call& call, const Role& role, int status = 200) {
  JsonWriter json = call.reply(status);
  write_role(json, role);
  return {};
}

Status list_roles(Call& call) {
  return call.reply_with_page(
      WEIR_TRY(call.hub.directory().roles.list(call.principal, WEIR_TRY(call.tenant_in_path()))),
      write_role);
}

Status get_role(Call& call) {
  return reply_with_role(call,
                         WEIR_TRY(call.hub.directory().roles.find(
                             call.principal, WEIR_TRY(call.tenant_in_path()), call.arguments[1])));
}

Status put_role(Call& call) {
  const bool is_new = call.arguments.size() == 1;
  const std::string tenant = WEIR_TRY(call.tenant_in_path());
  const Json body = WEIR_TRY(call.json_body());
  const Role role{is_new ? "" : call.arguments[1], tenant, body["Name"].text(),
                  body["Description"].text()};
  WEIR_TRY(body.status());
  return reply_with_role(call, WEIR_TRY(call.hub.directory().roles.put(call.principal, role)),
                         is_new ? 201 : 200);
}

Status delete_role(Call& call) {
  WEIR_TRY(call.hub.directory().roles.remove(call.principal, call.arguments[0], call.arguments[1]));
  return call.no_content();
}

}  // namespace

Routes role_routes() {
  return {
      {"GET", "/api/v1/Tenants/{tenantId}/Roles?skip&count", list_roles, "Lists the tenant's roles",
       "-> 200 Role[]"},
      {"POST", "/api/v1/Tenants/{tenantId}/Roles", put_role,
       "Creates a role for access lists to name", "Role -> 201 Role"},
      {"GET", "/api/v1/Tenants/{tenantId}/Roles/{roleId}", get_role, "Gets a role", "-> 200 Role"},
      {"PUT", "/api/v1/Tenants/{tenantId}/Roles/{roleId}", put_role, "Renames a role",
       "Role -> 200 Role"},
      {"DELETE", "/api/v1/Tenants/{tenantId}/Roles/{roleId}", delete_role, "Deletes a role",
       "-> 204"},
  };
}

}  // namespace weir::api
