#include "hub/job_config.h"

#include <filesystem>

#include "hub/config_parts.h"
#include "push/ledger.h"

namespace weir::hub {
namespace {

const Setting connection_name{
    .name = "name", .help = "By which jobs refer to it.", .required = true};
const Setting connection_reference{
    .name = "connection",
    .help = "A `[[connection]]`, which then gives `type` and the keys of the connection."};

}  // namespace

struct JobConnection {
  const push::DestinationKind* kind;
  Settings settings;

  // The same for two that reach the same peer in the same way.
  std::string key() const {
    Buffer text;
    for (const auto& [name, value] : settings.cells()) {
      if (find_setting(kind->connection_settings, name) == nullptr) continue;
      put_text(text, name);
      put_text(text, value);
    }
    return std::string(kind->name) + text.str();
  }
};

class JobReader {
 public:
  explicit JobReader(const std::string& file_name)
      : folder_(std::filesystem::path(file_name).parent_path()) {}

  Status read_connection(const ConfigTable& table) {
    const push::DestinationKind& kind = *WEIR_TRY(read_kind(table, kinds_));
    Settings settings = WEIR_TRY(
        table.read(joined({{connection_name, type_setting(kinds_)}, kind.connection_settings})));
    WEIR_TRY(connection_names_.add(settings));
    const std::string name = fold_case(settings.text("name"));
    connections_.emplace(name, JobConnection{&kind, std::move(settings)});
    return {};
  }

  Result<JobConfig> read_job(const ConfigTable& table) {
    const Settings job = WEIR_TRY(table.read(JobDefinition::job_keys(), {"destination"}));
    const ConfigTable target = WEIR_TRY(table.table("destination"));
    const Settings reference = WEIR_TRY(target.peek(connection_reference));
    const bool is_shared = reference.has("connection");
    const JobConnection connection =
        WEIR_TRY(is_shared ? find_connection(reference) : read_own_connection(target));
    const Settings destination =
        is_shared
            ? WEIR_TRY(target.read(joined({{connection_reference}, connection.kind->settings})))
            : connection.settings;
    return plan_checked(job, connection, destination);
  }

  Result<JobConfig> read_job(const JobDefinition& definition) {
    const std::string place = "job " + quote(definition.name());
    Settings job("", place);
    WEIR_TRY(job.read(JobDefinition::job_keys(), definition.job));
    // It would let a client overwrite any file of the hub's user.
    if (job.has("payload_log"))
      return job.blame("payload_log", "can be set only in the configuration file");
    JobConnection connection{WEIR_TRY(definition.kind()), Settings("destination", place)};
    WEIR_TRY(connection.settings.read(JobDefinition::destination_keys(*connection.kind),
                                      definition.destination));
    return plan_checked(job, connection, connection.settings);
  }

 private:
  Result<JobConfig> plan_checked(const Settings& job, const JobConnection& connection,
                                 const Settings& destination) {
    WEIR_TRY(job_names_.add(job));
    store::NamespaceName space = WEIR_TRY(read_placement(job));
    const bool is_shared = destination.has("connection");
    // Without a name or a client id, nothing says that two jobs are to share.
    std::string key = connection.key();
    if (is_shared) key += "\nconnection " + connection.settings.text("name");
    if (!is_shared && connection.kind->name == "mqtt" && !destination.has("client_id"))
      key += "\njob " + job.text("name");

    push::JobPlan plan = WEIR_TRY(
        push::plan_job(*connection.kind, {job, connection.settings, destination, key, folder_}));
    WEIR_TRY(claim_identity(job, plan, key));
    WEIR_TRY(claim_status_tags(job, plan, space));
    return JobConfig{std::move(space),
                     std::move(plan),
                     {job.cells(), connection.settings.cells(), destination.cells()},
                     !job.has("select") && !job.has("streams")};
  }

  Result<JobConnection> find_connection(const Settings& reference) const {
    const auto found = connections_.find(fold_case(reference.text("connection")));
    if (found != connections_.end()) return found->second;
    return reference.blame("connection",
                           "no [[connection]] is called " + quote(reference.text("connection")));
  }

  Result<JobConnection> read_own_connection(const ConfigTable& target) const {
    const push::DestinationKind& kind = *WEIR_TRY(read_kind(target, kinds_));
    return JobConnection{&kind, WEIR_TRY(target.read(JobDefinition::destination_keys(kind)))};
  }

  // Two connections under one identity would keep evicting each other.
  Status claim_identity(const Settings& job, const push::JobPlan& plan,
                        const std::string& connection_key) {
    const push::DestinationPlan& destination = plan.destination;
    if (destination.identity.empty() || !plan.active) return {};
    const std::string key = destination.shares_connection ? connection_key : plan.name;
    const auto& [owner, owners_key] =
        identities_.try_emplace(destination.identity, plan.name, key).first->second;
    if (owners_key == key) return {};
    return job.blame(
        "destination",
        fmt::format("job {} uses the {} too; let both use one [[connection]], or another id",
                    quote(owner), destination.identity));
  }

  Status claim_status_tags(const Settings& job, const push::JobPlan& plan,
                           const store::NamespaceName& space) {
    if (!plan.status_tags) return {};
    for (const std::string& id :
         {plan.status_tags->ok, plan.status_tags->last_success, plan.status_tags->message}) {
      if (!status_tags_.emplace(space.key(), fold_case(id)).second) {
        return job.blame("name", fmt::format("two status tags are called {}", quote(id)));
      }
    }
    return {};
  }

  const std::vector<push::DestinationKind>& kinds_ = push::destination_kinds();
  const std::string folder_;
  UniqueNames job_names_{"job"};
  UniqueNames connection_names_{"connection"};
  std::map<std::string, JobConnection> connections_;
  std::map<std::string, std::pair<std::string, std::string>> identities_;
  std::set<std::pair<std::string, std::string>> status_tags_;
};

JobDefinition JobConfig::definition() const {
  // A shared connection gives its keys, but not its name.
  Cells destination = given.at(1);
  destination.erase("name");
  destination.insert(given.at(2).begin(), given.at(2).end());
  destination.erase("connection");
  return {given.at(0), std::move(destination)};
}

Status JobsConfig::add(const JobDefinition& definition) {
  auto extended = std::make_shared<JobReader>(*reader);
  jobs.push_back(WEIR_TRY(extended->read_job(definition)));
  reader = std::move(extended);
  return {};
}

void JobsConfig::restrict_to_named(const SourceDefinitions& sources,
                                   const store::SystemLog& system) {
  if (std::ranges::none_of(jobs, &JobConfig::takes_all_by_default)) return;
  std::set<std::string> names;
  for (const auto& source : sources) {
    for (const Cells& tag : source->tags) {
      const auto named = tag.find("jobs");
      if (named == tag.end()) continue;
      for (const std::string_view name : split(named->second, kListSeparator))
        names.insert(fold_case(name));
    }
  }
  for (JobConfig& job : jobs) {
    if (!job.takes_all_by_default) continue;
    // The choice is made once, lest an edit to one tag start or stop the sending of all others.
    const auto saved = push::saved_membership(system, job.space.key(), job.plan.name);
    const push::Membership* earlier = saved.ok() && *saved ? &**saved : nullptr;
    if (earlier != nullptr && earlier->is_default) continue;
    if ((earlier != nullptr && earlier->is_only_named_tags()) ||
        names.contains(fold_case(job.plan.name))) {
      job.plan.members.drop_query();
      job.takes_all_by_default = false;
    }
  }
}

Result<JobsConfig> read_jobs(const ConfigTable& root, const std::string& file_name) {
  JobReader reader(file_name);
  for (const ConfigTable& table : WEIR_TRY(root.tables("connection")))
    WEIR_TRY(reader.read_connection(table));
  JobsConfig config;
  for (const ConfigTable& table : WEIR_TRY(root.tables("job")))
    config.jobs.push_back(WEIR_TRY(reader.read_job(table)));
  config.reader = std::make_shared<const JobReader>(std::move(reader));
  return config;
}

std::string job_reference() {
  const Setting type = type_setting(push::destination_kinds());
  std::string page = reference_section("[[job]]", JobDefinition::job_keys());
  page += reference_section("[[connection]]", {connection_name, type});
  page +=
      "\nIt also takes the keys of its type, below, apart from those that are set for each job.\n";
  page += reference_section("[job.destination]", {type, connection_reference});
  for (const push::DestinationKind& kind : push::destination_kinds()) {
    std::vector<std::string_view> own;
    for (const Setting& setting : kind.settings) own.push_back(setting.name);
    page += reference_variant(kind.name,
                              fmt::format("{} Set for each job, never in a `[[connection]]`: `{}`.",
                                          kind.help, join(own, "`, `")),
                              joined({kind.connection_settings, kind.settings}));
  }
  return page;
}

}  // namespace weir::hub
