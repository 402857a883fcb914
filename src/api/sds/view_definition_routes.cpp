#include "api/routes.h"
#include "api/sds/definitions.h"
#include "api/sds/list.h"
#include "base/text.h"
#include "model/view_map.h"

namespace weir::api {
namespace {

Status reply_with_view(Call& call, const store::StoredView& view) {
  JsonWriter json = call.reply();
  write_view(json, view.definition);
  return {};
}

Status list_views(Call& call) {
  return reply_with_list(call, &store::CatalogView::views, write_view);
}

Status get_view(Call& call) {
  const store::CatalogView catalog = WEIR_TRY(call.space->catalog(call.principal));
  return reply_with_view(call, *WEIR_TRY(catalog.get_view(call.arguments[0])));
}

Status define_view(Call& call) {
  StreamView view = WEIR_TRY(read_view(WEIR_TRY(call.json_body())));
  WEIR_TRY(adopt_path_id(call, view.id));
  store::ViewHandle stored;
  WEIR_TRY(call.space->define(call.principal, [&](store::Definer& definer) -> Status {
    const store::ViewHandle existing = definer.find_view(view.id);
    if (existing && call.exchange.method() == "POST") {
      stored = WEIR_TRY(checked(existing, view.id, definer.permits(), Permission::kRead));
      if (same_definition(stored->definition, view)) return {};
      return error(Code::kConflict, "stream view {} exists with another definition",
                   quote(view.id));
    }
    stored = WEIR_TRY(definer.put_view(view));
    return check_view(view, *definer.find_type(view.source_type_id)->definition,
                      *definer.find_type(view.target_type_id)->definition);
  }));
  return reply_with_view(call, *stored);
}

Status delete_view(Call& call) {
  WEIR_TRY(call.space->define(call.principal, [&](store::Definer& definer) {
    return definer.delete_view(call.arguments[0]);
  }));
  return call.no_content();
}

}  // namespace

Routes view_definition_routes() {
  return {
      {"GET", "~/StreamViews?query&filter&skip&count&orderby", list_views,
       "Searches the stream views", "-> 200 StreamView[]"},
      {"GET", "~/StreamViews/{streamViewId}", get_view, "Gets a stream view", "-> 200 StreamView"},
      {"POST", "~/StreamViews/{streamViewId}", define_view,
       "Creates a stream view, unless the same exists", "StreamView -> 200 StreamView"},
      {"PUT", "~/StreamViews/{streamViewId}", define_view, "Creates or replaces a stream view",
       "StreamView -> 200 StreamView"},
      {"DELETE", "~/StreamViews/{streamViewId}", delete_view, "Deletes a stream view", "-> 204"},
  };
}

}  // namespace weir::api
