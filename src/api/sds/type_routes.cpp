#include "api/routes.h"
#include "api/sds/definitions.h"
#include "model/type_json.h"

namespace weir::api {
namespace {

Status reply_with_type(Call& call, const store::StoredType& type, int status = 200) {
  JsonWriter json = call.reply(status);
  write_type(json, *type.definition);
  return {};
}

Status list_types(Call& call) {
  const Search search = WEIR_TRY(search_in_query(call));
  const std::vector<TypePtr> types =
      WEIR_TRY(call.space->catalog(call.principal))->search_types(search);
  return reply_with_list(
      call, types, [](const TypePtr& type) -> const Type& { return *type; }, write_type);
}

Status get_type(Call& call) {
  const store::CatalogView catalog = WEIR_TRY(call.space->catalog(call.principal));
  return reply_with_type(call, *WEIR_TRY(catalog->get_type(call.arguments[0])));
}

Status get_type_of_stream(Call& call) {
  return reply_with_type(call, *WEIR_TRY(stream_in_path(call))->type);
}

Result<Type> type_in_body(Call& call) {
  const Json json = WEIR_TRY(call.json_body());
  const store::CatalogView catalog = WEIR_TRY(call.space->catalog(call.principal));
  return read_type(json, [&](std::string_view id) {
    const store::TypeHandle found = catalog->find_type(id);
    return found ? found->definition : nullptr;
  });
}

Status create_type(Call& call) {
  const auto type = std::make_shared<Type>(WEIR_TRY(type_in_body(call)));
  WEIR_TRY(adopt_path_id(call, type->id));
  const auto [stored, created] = WEIR_TRY(call.space->create_type(call.principal, type));
  return reply_with_type(call, *stored, created ? 201 : 200);
}

Status delete_type(Call& call) {
  WEIR_TRY(call.space->delete_type(call.principal, call.arguments[0]));
  return call.no_content();
}

}  // namespace

Routes type_routes() {
  return {
      {"GET", "~/Types", list_types},
      {"GET", "~/Types/{}", get_type},
      {"POST", "~/Types/{}", create_type},
      {"DELETE", "~/Types/{}", delete_type},
      {"GET", "~/Streams/{}/Type", get_type_of_stream},
  };
}

}  // namespace weir::api
