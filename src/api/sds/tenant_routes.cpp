#include "api/routes.h"
#include "base/text.h"

namespace weir::api {
namespace {

void write_tenant(JsonWriter& json, const std::string& id) {
  json.begin_object().member("Id", id).member("CompanyName", id).end_object();
}

void write_namespace(JsonWriter& json, const Call& call, const store::NamespaceName& name) {
  constexpr int kActive = 1;
  json.begin_object().member("Id", name.id).member("Name", name.id).member("Description", name.id);
  json.member("TenantId", name.tenant)
      .member("Region", "local")
      .member("RegionId", "local")
      .member("State", kActive);
  json.key("InstanceId").null().member("AllowCrossRegionProcessing", false);
  json.member("Self", fmt::format("{}/api/v1/Tenants/{}/Namespaces/{}", call.exchange.origin(),
                                  name.tenant, name.id));
  json.end_object();
}

Status list_tenants(Call& call) {
  return call.reply_with_page(call.hub.store().list_tenants(call.principal), write_tenant);
}

Status get_tenant(Call& call) {
  JsonWriter json = call.reply();
  write_tenant(json, WEIR_TRY(call.tenant_in_path()));
  return {};
}

Status create_tenant(Call& call) {
  const auto [id, created] =
      WEIR_TRY(call.hub.store().create_tenant(call.principal, call.arguments[0]));
  JsonWriter json = call.reply(created ? 201 : 200);
  write_tenant(json, id);
  return {};
}

Status list_namespaces(Call& call) {
  const auto spaces = WEIR_TRY(call.hub.store().list_namespaces(call.principal, call.arguments[0]));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const store::Namespace* space : spaces) write_namespace(json, call, space->name());
  json.end_array();
  return {};
}

Status get_namespace(Call& call) {
  JsonWriter json = call.reply();
  write_namespace(json, call, call.space->name());
  return {};
}

Status create_namespace(Call& call) {
  const auto [space, created] = WEIR_TRY(
      call.hub.store().create_namespace(call.principal, {call.arguments[0], call.arguments[1]}));
  JsonWriter json = call.reply(created ? 201 : 200);
  write_namespace(json, call, space->name());
  return {};
}

}  // namespace

Routes tenant_routes() {
  return {
      {"GET", "/api/v1/Tenants?skip&count", list_tenants,
       "Lists the tenants that the caller may use", "-> 200 object[]"},
      {"GET", "/api/v1/Tenants/{tenantId}", get_tenant, "Gets a tenant"},
      {"POST", "/api/v1/Tenants/{tenantId}", create_tenant, "Creates a tenant, unless it exists",
       "-> 201 object"},
      {"GET", "/api/v1/Tenants/{tenantId}/Namespaces", list_namespaces,
       "Lists a tenant's namespaces", "-> 200 object[]"},
      {"GET", "~", get_namespace, "Gets a namespace"},
      {"POST", "/api/v1/Tenants/{tenantId}/Namespaces/{namespaceId}", create_namespace,
       "Creates a namespace, unless it exists", "-> 201 object"},
  };
}

}  // namespace weir::api
