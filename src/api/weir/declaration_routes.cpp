#include "api/routes.h"
#include "hub/config_schema.h"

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

Status list_declarations(Call& call) {
  JsonWriter json = call.reply();
  json.begin_object().key("sources").begin_array();
  for (const hub::SourceSchema& schema : hub::SourceSchema::all()) {
    json.begin_object().member("type", schema.kind.name).member("help", schema.kind.help);
    write_declarations(json, "settings", schema.source);
    write_declarations(json, "tag_settings", schema.kind.has_tags ? schema.tag : SettingList());
    json.end_object();
  }
  write_declarations(json.end_array(), "job", hub::JobDefinition::job_keys());
  json.key("destinations").begin_array();
  for (const push::DestinationKind& kind : push::destination_kinds()) {
    json.begin_object().member("type", kind.name).member("help", kind.help);
    write_declarations(json, "settings", hub::JobDefinition::destination_keys(kind));
    json.key("formats").texts(kind.formats).end_object();
  }
  json.end_array().end_object();
  return {};
}

}  // namespace

Routes declaration_routes() {
  return {{"GET", "/weir/v1/settings", list_declarations,
           "Declares the keys of every type of source, tag, job and destination"}};
}

}  // namespace weir::api
