#include "api/routes.h"
#include "api/sds/definitions.h"
#include "api/sds/list.h"
#include "model/type_json.h"

namespace weir::api {
namespace {

Status reply_with_type(Call& call, const store::StoredType& type, int status = 200) {
  JsonWriter json = call.reply(status);
  write_type(json, *type.definition);
  return {};
}

Status list_types(Call& call) {
  if (call.principal.visit)
    return call.principal.authorize(Right::kRead, call.space->name().tenant)
        .with_context("use a stream's Resolved route");
  return reply_with_list(call, &store::CatalogView::types,
                         [](JsonWriter& json, const Type& type) { write_type(json, type); });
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

Status count_references(Call& call) {
  const store::CatalogView catalog = WEIR_TRY(call.space->catalog(call.principal));
  const store::TypeHandle type = WEIR_TRY(catalog.get_type(call.arguments[0]));
  const auto users_among = [&](const auto& shelves) {
    return std::ranges::count_if(
        shelves[0]->objects, [&](auto& each) { return refers_to(each->described(), type->id()); });
  };
  const store::Catalog& all = catalog.unchecked();
  JsonWriter json = call.reply();
  json.begin_object().member("SdsStream", all.streams_of_type(*type).size());
  json.member("SdsStreamView", users_among(all.view_shelves()))
      .member("SdsType", users_among(all.type_shelves()))
      .end_object();
  return {};
}

}  // namespace

Routes type_routes() {
  return {
      {"GET", "~/Types?query&filter&skip&count&orderby", list_types, "Searches the types",
       "-> 200 Type[]"},
      {"GET", "~/Types/{typeId}", get_type, "Gets a type", "-> 200 Type"},
      {"POST", "~/Types/{typeId}", create_type, "Creates a type, unless the same exists",
       "Type -> 201 Type"},
      {"DELETE", "~/Types/{typeId}", delete_type, "Deletes a type that is not in use", "-> 204"},
      {"GET", "~/Types/{typeId}/ReferenceCount", count_references, "Counts what uses a type"},
      {"GET", "~/Streams/{streamId}/Type", get_type_of_stream, "Gets a stream's type",
       "-> 200 Type"},
  };
}

}  // namespace weir::api
