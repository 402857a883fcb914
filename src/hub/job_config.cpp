#include "hub/job_config.h"

#include "hub/config_parts.h"

namespace weir::hub {

Result<JobsConfig> read_jobs(const ConfigTable& root, const std::string& /*file_name*/) {
  JobsConfig config;
  UniqueNames job_names("job");
  for (const ConfigTable& table : WEIR_TRY(root.tables("job"))) {
    const Settings job =
        WEIR_TRY(table.read(joined({placement_settings(), push::job_settings()}), {"destination"}));
    WEIR_TRY(job_names.add(job));
    const store::NamespaceName space = WEIR_TRY(read_placement(job));

    const auto& kinds = push::destination_kinds();
    const ConfigTable target = WEIR_TRY(table.table("destination"));
    const push::DestinationKind& kind = *WEIR_TRY(read_kind(target, kinds));
    const Settings destination =
        WEIR_TRY(target.read(joined({{type_setting(kinds)}, kind.settings})));
    push::JobPlan plan = WEIR_TRY(push::plan_job(job, kind, destination));
    config.jobs.push_back({space, std::move(plan)});
  }
  return config;
}

std::string job_reference() {
  std::string page =
      reference_section("[[job]]", joined({placement_settings(), push::job_settings()}));
  page += reference_section("[job.destination]", {type_setting(push::destination_kinds())});
  for (const push::DestinationKind& kind : push::destination_kinds()) {
    page += reference_variant(kind.name, kind.help, kind.settings);
  }
  return page;
}

}  // namespace weir::hub
