#include "hub/source_merge.h"

#include "base/text.h"

namespace weir::hub {
namespace {

struct Candidate {
  std::shared_ptr<const SourceDefinition> in_file;
  std::optional<SourceDefinition> changed;
};

// The names that the file gives are taken before any that the API gave.
void claim_for_file(const Candidate& candidate, TagOwners& owners) {
  if (!candidate.in_file) return;
  if (!candidate.changed) return owners.add(*candidate.in_file);
  const auto kept = candidate.changed->tags.by_name();
  for (const Cells& tag : candidate.in_file->tags) {
    if (!kept.contains(fold_case(name_in(tag)))) continue;
    static_cast<void>(owners.claim(*candidate.in_file, name_in(tag)));
  }
}

void add_changed(Candidate candidate, const std::string& folder, TagOwners& owners,
                 MergedSources& merged) {
  const SourceDefinition& changed = *candidate.changed;
  const std::string key = fold_case(changed.name());
  const auto pass_over = [&](const Status& misfit) {
    if (!misfit.ok()) merged.misfits.try_emplace(key, misfit.message());
  };
  Result<SourceBuilder> builder = SourceBuilder::open(changed.settings, folder, owners);
  if (!builder.ok() && candidate.in_file) {
    pass_over(builder.status());
    builder = SourceBuilder::open(candidate.in_file->settings, folder, owners);
  }
  if (!builder.ok()) {
    merged.unusable[key] = builder.status().message();
    if (candidate.in_file) return merged.sources.push_back(candidate.in_file);
    return merged.sources.push_back(std::make_shared<SourceDefinition>(changed));
  }
  for (const Cells& tag : changed.tags) pass_over(builder->add_tag(tag));
  builder->definition.tags.shrink_to_fit();
  merged.sources.push_back(std::make_shared<SourceDefinition>(std::move(builder->definition)));
}

}  // namespace

MergedSources merge_sources(const SourcesConfig& file,
                            const std::map<std::string, SourceChanges>& saved) {
  if (saved.empty()) return {file.sources};
  std::vector<Candidate> candidates;
  for (const auto& source : file.sources) {
    const auto changes = saved.find(fold_case(source->name()));
    candidates.push_back({source});
    if (changes != saved.end())
      candidates.back().changed = changes->second.applied_to(source.get());
  }
  for (const auto& [key, changes] : saved) {
    if (find_source(file.sources, key) != file.sources.end()) continue;
    if (auto made = changes.applied_to(nullptr)) candidates.push_back({nullptr, std::move(made)});
  }

  TagOwners owners;
  for (const Candidate& candidate : candidates) claim_for_file(candidate, owners);
  MergedSources merged;
  for (Candidate& candidate : candidates) {
    if (candidate.changed) {
      add_changed(std::move(candidate), file.folder, owners, merged);
    } else {
      merged.sources.push_back(candidate.in_file);
    }
  }
  return merged;
}

}  // namespace weir::hub
