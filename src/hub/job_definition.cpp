#include "hub/job_definition.h"

#include "hub/config_schema.h"
#include "model/json_reader.h"
#include "model/json_writer.h"
#include "push/job_plan.h"

namespace weir::hub {

const SettingList& JobDefinition::job_keys() {
  static const SettingList keys = joined({placement_settings(), push::job_settings()});
  return keys;
}

SettingList JobDefinition::destination_keys(const push::DestinationKind& kind) {
  return joined(
      {{type_setting(push::destination_kinds())}, kind.connection_settings, kind.settings});
}

Result<const push::DestinationKind*> JobDefinition::kind() const {
  const auto& kinds = push::destination_kinds();
  const auto given = destination.find("type");
  const SettingValue type =
      WEIR_TRY(parse_setting(type_setting(kinds), given == destination.end() ? "" : given->second)
                   .with_context("destination.type"));
  return &*std::ranges::find(kinds, std::get<std::string>(type), &push::DestinationKind::name);
}

std::string JobDefinition::to_json() const {
  Buffer text;
  JsonWriter json(text);
  json.begin_object();
  for (const auto& [table, cells] : {std::pair("job", &job), {"destination", &destination}}) {
    json.key(table).begin_object();
    for (const auto& [key, cell] : *cells) json.member(key, cell);
    json.end_object();
  }
  json.end_object();
  return text.str();
}

Result<JobDefinition> JobDefinition::from_json(std::string_view text) {
  const Json json = Json::parse(text);
  JobDefinition read;
  for (const auto& [key, cell] : json["job"].members()) read.job[key] = cell.text();
  for (const auto& [key, cell] : json["destination"].members()) read.destination[key] = cell.text();
  if (!read.job.contains("name")) json.fail("a job needs a name");
  WEIR_TRY(json.status());
  return read;
}

}  // namespace weir::hub
