#include "hub/source_set.h"

#include "base/logging.h"
#include "base/text.h"
#include "hub/dropped_tags.h"

namespace weir::hub {
namespace {

template <typename Entry>
const Entry* entry_named(const std::vector<Entry>& entries, std::string_view name) {
  const auto found = std::ranges::find_if(
      entries, [&](const Entry& entry) { return same_name(entry.definition->name(), name); });
  return found == entries.end() ? nullptr : &*found;
}

const SourceDefinition* definition_in(const SourceDefinitions& sources, std::string_view name) {
  const auto found = find_source(sources, name);
  return found == sources.end() ? nullptr : found->get();
}

Result<SourceBuilder> build(const SourceDefinition& source, const std::string& folder,
                            TagOwners& owners) {
  SourceBuilder builder = WEIR_TRY(SourceBuilder::open(source.settings, folder, owners));
  for (const Cells& tag : source.tags) WEIR_TRY(builder.add_tag(tag));
  builder.definition.tags.shrink_to_fit();
  return builder;
}

// A tag that has no stream yet has no access list either.
Status check_tag_access(const Principal& principal, const store::Namespace& space,
                        std::string_view name, Permission need) {
  const Status found = WEIR_TRY(space.catalog(principal)).get_stream(name, need).status();
  return found.code() == Code::kNotFound ? Status() : found;
}

}  // namespace

SourceSet::SourceSet(store::Store& store, FileSystem& files, const Clock& clock,
                     const std::string& data_folder)
    : store_(store), site_{files, clock, data_folder}, saved_(store.system(), files, data_folder) {}

SourceSet::Entries SourceSet::entries() const {
  const std::lock_guard lock(mutex_);
  return entries_;
}

Result<SourceReport> SourceSet::apply(SourcesConfig config, const Step& before_change) {
  const std::lock_guard lock(change_mutex_);
  const std::map<std::string, SourceChanges> saved = WEIR_TRY(saved_.load());
  const MergedSources merged = merge_sources(config, saved);
  Entries next = WEIR_TRY(prepare(merged, config.folder));
  WEIR_TRY(before_change(merged.sources));

  // Changes that the file has overtaken are forgotten, lest they come back when it changes again.
  SavedSources::Edits standing;
  for (const auto& [key, changes] : saved) {
    const SourceDefinition* in_file = definition_in(config.sources, key);
    if (in_file == nullptr || merged.misfits.contains(key) || merged.unusable.contains(key))
      continue;
    standing[key] = SourceChanges::between(in_file, *definition_in(merged.sources, key));
    if (standing[key]) inform("source {} has changes made through the API", quote(changes.name));
  }
  const Status tidied = saved_.save(standing);

  SourceReport report = switch_to(std::move(next), std::move(config));
  if (!tidied.ok()) report.warnings.emplace_back(tidied.message());
  for (const auto* problems : {&merged.misfits, &merged.unusable}) {
    for (const auto& [key, problem] : *problems) {
      report.warnings.push_back(fmt::format(
          "what the API saved for source {} is not all in force: {}", quote(key), problem));
    }
  }
  for (const std::string& warning : report.warnings) warn("{}", warning);
  return report;
}

Result<SourceSet::View> SourceSet::view(const Principal& principal) const {
  WEIR_TRY(principal.authorize(Right::kAdminister, std::nullopt));
  const std::lock_guard lock(mutex_);
  View view{.file = file_};
  for (const Entry& entry : entries_) view.current.push_back(entry.definition);
  return view;
}

Result<SourceReport> SourceSet::edit(const Principal& principal,
                                     const std::function<Status(View&)>& change) {
  const std::lock_guard lock(change_mutex_);
  View wanted = WEIR_TRY(view(principal));
  const SourceDefinitions before = wanted.current;
  WEIR_TRY(change(wanted));
  if (wanted.current.size() > std::max(kMostSources, before.size())) {
    return error(Code::kTooLarge, "a hub has at most {} sources", kMostSources);
  }

  MergedSources merged{wanted.current};
  TagOwners owners;
  const auto is_untouched = [&](const auto& source) {
    return std::ranges::count(before, source) > 0;
  };
  for (const auto& source : merged.sources) {
    if (!is_untouched(source)) continue;
    owners.add(*source);
    const Entry& entry = *entry_named(entries_, source->name());
    if (!entry.runner) merged.unusable[fold_case(source->name())] = entry.problem;
  }
  SavedSources::Edits edits;
  for (auto& source : merged.sources) {
    if (is_untouched(source)) continue;
    source = std::make_shared<SourceDefinition>(
        WEIR_TRY(build(*source, file_.folder, owners)).definition);
    edits[source->name()] =
        SourceChanges::between(definition_in(file_.sources, source->name()), *source);
  }
  for (const auto& source : before) {
    if (definition_in(merged.sources, source->name()) != nullptr) continue;
    if (definition_in(file_.sources, source->name()) != nullptr) {
      return error(
          Code::kConflict,
          "source {} is in the configuration file; remove it there, or set active to false",
          quote(source->name()));
    }
    edits[source->name()] = std::nullopt;
  }
  Entries next = WEIR_TRY(prepare(merged, file_.folder));
  WEIR_TRY(saved_.save(edits));
  return switch_to(std::move(next), file_);
}

// Makes a runner, not yet started, for each source that is not running as it should.
Result<SourceSet::Entries> SourceSet::prepare(const MergedSources& wanted,
                                              const std::string& folder) {
  Entries next;
  for (const auto& source : wanted.sources) {
    const Entry* old = entry_named(entries_, source->name());
    if (const auto problem = wanted.unusable.find(fold_case(source->name()));
        problem != wanted.unusable.end()) {
      next.push_back({source, nullptr, problem->second});
    } else if (old != nullptr && old->runner && *old->definition == *source) {
      next.push_back({source, old->runner});
    } else {
      TagOwners checked_already;
      collect::SourcePlan plan = WEIR_TRY(build(*source, folder, checked_already)).plan;
      store::Namespace* space =
          WEIR_TRY(store_.ensure_namespace(Principal::hub(), source->space()));
      next.push_back(
          {source, std::make_shared<collect::SourceRunner>(std::move(plan), *space, site_)});
    }
  }
  return next;
}

SourceReport SourceSet::switch_to(Entries next, SourcesConfig file) {
  SourceReport report;
  std::vector<collect::SourceRunner*> stopping;
  for (const Entry& old : entries_) {
    const Entry* heir = entry_named(next, old.definition->name());
    if (heir != nullptr && heir->runner == old.runner) continue;
    (heir != nullptr ? report.changed : report.removed).push_back(old.definition->name());
    if (!old.runner) continue;
    old.runner->request_stop();
    stopping.push_back(old.runner.get());
  }
  // All stop before any starts, since a tag may be moving from one to another.
  for (collect::SourceRunner* old : stopping) old->stop();
  std::vector<collect::SourceRunner*> runners;
  for (const Entry& entry : next) {
    if (entry.runner) runners.push_back(entry.runner.get());
  }
  if (const Status retired = retire_dropped_tags(store_, site_.clock, runners); !retired.ok()) {
    report.warnings.push_back(
        fmt::format("removed tags were not marked Bad: {}", retired.message()));
  }
  for (const Entry& entry : next) {
    const Entry* old = entry_named(entries_, entry.definition->name());
    if (old == nullptr) report.added.push_back(entry.definition->name());
    const bool is_new = entry.runner && (old == nullptr || old->runner != entry.runner);
    if (is_new && is_running_) entry.runner->start();
  }
  const std::lock_guard lock(mutex_);
  entries_.swap(next);
  file_ = std::move(file);
  return report;
}

void SourceSet::start() {
  const std::lock_guard lock(change_mutex_);
  is_running_ = true;
  for (const Entry& entry : entries_) {
    if (entry.runner) entry.runner->start();
  }
}

void SourceSet::request_stop() {
  const std::lock_guard lock(change_mutex_);
  is_running_ = false;
  for (const Entry& entry : entries_) {
    if (entry.runner) entry.runner->request_stop();
  }
}

void SourceSet::clear() {
  const std::scoped_lock lock(change_mutex_, mutex_);
  entries_.clear();
}

std::vector<collect::SourceStatus> SourceSet::status(const Principal& principal) const {
  std::vector<collect::SourceStatus> all;
  for (const auto& [definition, runner, problem] : entries()) {
    if (!principal.authorize(Right::kRead, definition->space().tenant).ok()) continue;
    all.push_back(runner ? runner->status()
                         : collect::SourceStatus{definition->name(),
                                                 definition->schema().kind.name,
                                                 {State::kDown, problem}});
  }
  return all;
}

Result<std::vector<std::shared_ptr<collect::SourceRunner>>> SourceSet::runners_in(
    const Principal& principal, const store::Namespace& space, Right right) const {
  WEIR_TRY(principal.authorize(right, space.name().tenant));
  std::vector<std::shared_ptr<collect::SourceRunner>> runners;
  for (const Entry& entry : entries()) {
    if (entry.runner && &entry.runner->space() == &space) runners.push_back(entry.runner);
  }
  return runners;
}

Result<std::vector<std::pair<std::string, collect::TagState>>> SourceSet::tags(
    const Principal& principal, const store::Namespace& space, std::string_view source) const {
  std::vector<std::pair<std::string, collect::TagState>> all;
  bool is_known = source.empty();
  for (const auto& runner : WEIR_TRY(runners_in(principal, space, Right::kRead))) {
    const std::string name = runner->status().name;
    if (!source.empty() && !same_name(name, source)) continue;
    is_known = true;
    for (collect::TagState& tag : runner->tags()) {
      if (!check_tag_access(principal, space, tag.name, Permission::kRead).ok()) continue;
      all.emplace_back(name, std::move(tag));
    }
  }
  if (!is_known) return no_such_source(source);
  return all;
}

Result<std::optional<TagOrigin>> SourceSet::find_tag(const Principal& principal,
                                                     const store::Namespace& space,
                                                     std::string_view name) const {
  WEIR_TRY(check_tag_access(principal, space, name, Permission::kRead));
  for (const auto& runner : WEIR_TRY(runners_in(principal, space, Right::kRead))) {
    if (auto tag = runner->find_tag(name)) return std::optional(TagOrigin{runner->status(), *tag});
  }
  return std::optional<TagOrigin>();
}

Status SourceSet::set_value(const Principal& principal, const store::Namespace& space,
                            std::string_view name, std::string_view text) const {
  WEIR_TRY(check_tag_access(principal, space, name, Permission::kWrite));
  auto runners = WEIR_TRY(runners_in(principal, space, Right::kWrite));
  std::ranges::partition(runners, [](const auto& runner) { return runner->is_settable(); });
  for (const auto& runner : runners) {
    if (runner->find_tag(name)) return runner->set_value(name, text);
  }
  return no_such_tag(name);
}

}  // namespace weir::hub
