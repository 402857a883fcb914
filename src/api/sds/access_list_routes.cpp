#include "api/routes.h"
#include "api/sds/access_json.h"
#include "api/sds/json_patch.h"

namespace weir::api {
namespace {

using store::Collection;

// Without an id in the path, a route is about the collection's default list.
std::optional<std::string_view> id_in_path(const Call& call) {
  return call.arguments.empty() ? std::nullopt : std::optional<std::string_view>(call.arguments[0]);
}

// Any right to an object is enough to see its list, but a visitor may not learn its host's clients.
Result<std::pair<AccessPtr, Permissions>> list_in_path(const Call& call, Collection collection) {
  const store::CatalogView catalog = WEIR_TRY(call.space->catalog(call.principal));
  const auto list_of = [&](const auto& found) -> Result<AccessPtr> {
    if (found && catalog.permits().on(found->access) != 0) return found->access;
    return checked(found, call.arguments[0], catalog.permits(), Permission::kRead).status();
  };
  const store::Catalog& all = catalog.unchecked();
  AccessPtr list = all.default_access(collection);
  if (const auto id = id_in_path(call)) {
    list = WEIR_TRY(collection == Collection::kTypes     ? list_of(all.find_type(*id))
                    : collection == Collection::kStreams ? list_of(all.find_stream(*id))
                                                         : list_of(all.find_view(*id)));
  }
  return std::pair(list, catalog.permits().on(list));
}

Result<AccessPtr> list_to_show(const Call& call, Collection collection) {
  if (call.principal.visit)
    WEIR_TRY(call.principal.authorize(Right::kRead, call.space->name().tenant));
  return WEIR_TRY(list_in_path(call, collection)).first;
}

Status edit_list(Call& call, Collection collection, std::function<Status(AccessList&)> apply) {
  const auto is_member_role = [&](const Trustee& trustee) {
    const auto role =
        call.hub.directory().roles.find(Principal::hub(), call.space->name().tenant, trustee.id);
    return trustee.kind == Trustee::Kind::kRole && role.ok() && !role->community.empty();
  };
  const store::Definer::AccessEdit edit{collection, id_in_path(call), std::move(apply),
                                        is_member_role};
  WEIR_TRY(call.space->define(call.principal,
                              [&](store::Definer& definer) { return definer.edit_access(edit); }));
  return call.no_content();
}

Status get_entries(Call& call, Collection collection) {
  const std::string document =
      access_entries_json(WEIR_TRY(list_to_show(call, collection))->entries);
  tag_reply(call, document);
  call.exchange.reply().append(document);
  return {};
}

Status set_entries(Call& call, Collection collection) {
  const Json body = WEIR_TRY(call.json_body());
  return edit_list(call, collection, [&](AccessList& list) -> Status {
    const std::string document = access_entries_json(list.entries);
    WEIR_TRY(check_if_match(call, document));
    const Json wanted =
        call.exchange.method() == "PATCH" ? WEIR_TRY(apply_patch(document, body)) : body;
    std::vector<AccessEntry> entries = read_access_entries(wanted);
    WEIR_TRY(wanted.status());
    for (AccessEntry& entry : entries) {
      // One that was there may have been deleted since, which must not block other changes.
      if (std::ranges::count(list.entries, entry.trustee, &AccessEntry::trustee) > 0) continue;
      entry.trustee =
          WEIR_TRY(call.hub.directory().resolve(call.space->name().tenant, entry.trustee));
    }
    list.entries = std::move(entries);
    return {};
  });
}

Status get_object_owner(Call& call, Collection collection) {
  JsonWriter json = call.reply();
  write_trustee(json, WEIR_TRY(list_to_show(call, collection))->owner);
  return {};
}

Status set_object_owner(Call& call, Collection collection) {
  const Json body = WEIR_TRY(call.json_body());
  const Trustee owner = read_trustee(body);
  WEIR_TRY(body.status());
  return edit_list(call, collection, [&](AccessList& list) -> Status {
    list.owner = WEIR_TRY(call.hub.directory().resolve(call.space->name().tenant, owner));
    list.owner_was_chosen = true;
    return {};
  });
}

Status get_rights(Call& call, Collection collection) {
  JsonWriter json = call.reply();
  write_permissions(json, WEIR_TRY(list_in_path(call, collection)).second);
  return {};
}

template <Status (*Handle)(Call&, Collection), Collection Of>
Status in_collection(Call& call) {
  return Handle(call, Of);
}

template <Collection Of>
void add_access_routes(Routes& routes, std::string_view name, std::string_view placeholder) {
  static const std::string object = fmt::format("~/{}/{{{}}}/", name, placeholder);
  static const std::string list = object + "AccessControl";
  static const std::string owner = object + "Owner";
  static const std::string rights = object + "AccessRights";
  static const std::string defaults = fmt::format("~/AccessControl/{}", name);
  static const std::string default_rights = fmt::format("~/AccessRights/{}", name);
  routes.insert(
      routes.end(),
      {
          {"GET", list, in_collection<get_entries, Of>, "Gets the access list",
           "-> 200 AccessList"},
          {"PUT", list, in_collection<set_entries, Of>, "Replaces the access list",
           "AccessList -> 204"},
          {"PATCH", list, in_collection<set_entries, Of>, "Changes the access list by JSON Patch",
           "PatchOperation[] -> 204"},
          {"GET", owner, in_collection<get_object_owner, Of>, "Gets the owner", "-> 200 Trustee"},
          {"PUT", owner, in_collection<set_object_owner, Of>, "Sets the owner", "Trustee -> 204"},
          {"GET", rights, in_collection<get_rights, Of>, "Lists the caller's rights",
           "-> 200 string[]"},
          {"GET", defaults, in_collection<get_entries, Of>,
           "Gets the access list that new objects start with", "-> 200 AccessList"},
          {"PUT", defaults, in_collection<set_entries, Of>, "Replaces that list",
           "AccessList -> 204"},
          {"PATCH", defaults, in_collection<set_entries, Of>, "Changes that list by JSON Patch",
           "PatchOperation[] -> 204"},
          {"GET", default_rights, in_collection<get_rights, Of>,
           "Lists the caller's rights in that list", "-> 200 string[]"},
      });
}

}  // namespace

Routes access_list_routes() {
  Routes routes;
  add_access_routes<Collection::kTypes>(routes, "Types", "typeId");
  add_access_routes<Collection::kStreams>(routes, "Streams", "streamId");
  add_access_routes<Collection::kViews>(routes, "StreamViews", "streamViewId");
  return routes;
}

}  // namespace weir::api
