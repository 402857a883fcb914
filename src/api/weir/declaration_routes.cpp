#include "api/routes.h"
#include "hub/config_schema.h"
#include "table/table_plan.h"

namespace weir::api {
namespace {

void write_declarations(JsonWriter& json, std::string_view name, const SettingList& settings) {
  constexpr std::array kKinds{"text", "boolean", "integer", "number", "duration",
                              "size", "texts",   "numbers", "map"};
  json.key(name).begin_array();
  for (const Setting& setting : settings) {
    json.begin_object().member("name", setting.name).member("help", setting.help);
    json.member("kind", kKinds.at(static_cast<std::size_t>(setting.kind)));
    json.member_or_null("default", setting.preset.value_or(""));
    json.member("required", setting.required).member("secret", setting.secret);
    json.key("choices").texts(setting.choices).end_object();
  }
  json.end_array();
}

// Leaves the object open.
template <typename Kind>
JsonWriter& begin_kind(JsonWriter& json, const Kind& kind, const SettingList& settings) {
  json.begin_object().member("type", kind.name).member("help", kind.help);
  write_declarations(json, "settings", settings);
  return json;
}

Status list_declarations(Call& call) {
  JsonWriter json = call.reply();
  json.begin_object().key("sources").begin_array();
  for (const hub::SourceSchema& schema : hub::SourceSchema::all()) {
    begin_kind(json, schema.kind, schema.source);
    write_declarations(json, "tag_settings", schema.kind.has_tags ? schema.tag : SettingList());
    json.end_object();
  }
  write_declarations(json.end_array(), "job", hub::JobDefinition::job_keys());
  json.key("destinations").begin_array();
  for (const push::DestinationKind& kind : push::destination_kinds()) {
    begin_kind(json, kind, hub::JobDefinition::destination_keys(kind));
    json.key("formats").texts(kind.formats).end_object();
  }
  write_declarations(json.end_array(), "table",
                     joined({hub::placement_settings(), table::table_settings()}));
  write_declarations(json, "column", table::column_settings());
  json.key("formats").begin_array();
  for (const table::Format& format : table::formats())
    begin_kind(json, format, format.settings).end_object();
  json.end_array().key("subscriptions").begin_array();
  for (const table::SubscriptionKind& kind : table::subscription_kinds()) {
    const SettingList keys = WEIR_TRY(hub::TableDefinition::subscription_keys(kind.name));
    begin_kind(json, kind, keys).end_object();
  }
  json.end_array().end_object();
  return {};
}

}  // namespace

Routes declaration_routes() {
  return {{"GET", "/weir/v1/settings", list_declarations,
           "Declares the keys of every type of source, job and table"}};
}

}  // namespace weir::api
