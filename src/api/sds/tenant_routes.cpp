#include "api/routes.h"
#include "base/text.h"

namespace weir::api {
namespace {

void write_tenant(JsonWriter json, std::string_view id) {
  json.begin_object().member("Id", id).end_object();
}

void write_namespace(JsonWriter& json, const Call& call, const store::NamespaceName& name) {
  constexpr int kActive = 1;
  json.begin_object().member("Id", name.id).member("Name", name.id).member("State", kActive);
  json.member("Self", fmt::format("http://{}/api/v1/Tenants/{}/Namespaces/{}",
                                  as_utf8(call.exchange.header("Host")), name.tenant, name.id));
  json.end_object();
}

Status get_tenant(Call& call) {
  write_tenant(call.reply(),
               WEIR_TRY(call.hub.store().find_tenant(call.principal, call.arguments[0])));
  return {};
}

Status create_tenant(Call& call) {
  const auto [id, created] =
      WEIR_TRY(call.hub.store().create_tenant(call.principal, call.arguments[0]));
  write_tenant(call.reply(created ? 201 : 200), id);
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
      {"GET", "/api/v1/Tenants/{}", get_tenant},
      {"POST", "/api/v1/Tenants/{}", create_tenant},
      {"GET", "/api/v1/Tenants/{}/Namespaces", list_namespaces},
      {"GET", "~", get_namespace},
      {"POST", "/api/v1/Tenants/{}/Namespaces/{}", create_namespace},
  };
}

}  // namespace weir::api
