#include "api/weir/job_routes.h"
#include "api/weir/settings_json.h"
#include "base/text.h"

namespace weir::api {
namespace {

using hub::JobDefinition;

Status reply_with_job_settings(Call& call, int status) {
  const auto [definition, is_in_file] =
      WEIR_TRY(call.hub.jobs().definition(call.principal, call.arguments[0]));
  const SettingList destination_keys =
      JobDefinition::destination_keys(*WEIR_TRY(definition.kind()));
  JsonWriter json = call.reply(status);
  json.begin_object().key("settings").begin_object();
  write_settings(json, JobDefinition::job_keys(), definition.job);
  write_settings(json.key("destination").begin_object(), destination_keys, definition.destination);
  json.end_object().end_object().member("origin", is_in_file ? "file" : "api").end_object();
  return {};
}

Status get_job_settings(Call& call) { return reply_with_job_settings(call, 200); }

Status put_job_settings(Call& call) {
  const JobDefinition definition = WEIR_TRY(job_in_body(call));
  const bool is_new = !call.hub.jobs().definition(call.principal, definition.name()).ok();
  const auto sources = WEIR_TRY(call.hub.sources().view(call.principal)).current;
  WEIR_TRY(call.hub.jobs().edit(call.principal, definition.name(), definition, sources));
  return reply_with_job_settings(call, is_new ? 201 : 200);
}

Status delete_job(Call& call) {
  const auto sources = WEIR_TRY(call.hub.sources().view(call.principal)).current;
  WEIR_TRY(call.hub.jobs().edit(call.principal, call.arguments[0], std::nullopt, sources));
  return call.no_content();
}

}  // namespace

Result<JobDefinition> job_in_body(Call& call) {
  WEIR_TRY(call.principal.authorize(Right::kAdminister, std::nullopt));
  const Json body = WEIR_TRY(call.json_body());
  JobDefinition given{.destination = {{"type", body["destination"]["type"].text()}}};
  WEIR_TRY(body.status());
  const push::DestinationKind* kind = WEIR_TRY(given.kind());
  const SettingList keys = JobDefinition::destination_keys(*kind);

  // No reply shows a secret, so a client cannot be expected to send it back.
  const auto old = call.hub.jobs().definition(call.principal, call.arguments[0]);
  if (old.ok() && !old->is_in_file && WEIR_TRY(old->definition.kind()) == kind) {
    for (const auto& cell : old->definition.destination) {
      const Setting* setting = find_setting(keys, cell.first);
      if (setting != nullptr && setting->secret) given.destination.insert(cell);
    }
  }
  WEIR_TRY(read_settings(body, JobDefinition::job_keys(), given.job, "destination"));
  WEIR_TRY(read_settings(body["destination"], keys, given.destination));
  WEIR_TRY(name_from_path(given.job, call.arguments[0]));
  return given;
}

Routes job_edit_routes() {
  constexpr std::string_view kSettings = "/weir/v1/jobs/{name}/settings";
  return {
      {"GET", kSettings, get_job_settings, "Gives a job's settings, without its secrets"},
      {"PUT", kSettings, put_job_settings, "Creates a job or replaces its settings",
       "object -> 200 object"},
      {"DELETE", "/weir/v1/jobs/{name}", delete_job, "Deletes a job that the API made", "-> 204"},
  };
}

}  // namespace weir::api
