#include "hub/tag_import.h"

#include "base/text.h"
#include "hub/tag_sheet.h"

namespace weir::hub {
namespace {

constexpr std::size_t kMostMistakes = 1000;

std::vector<ImportReport::Difference> differences_between(Cells before, Cells after) {
  for (const auto& [key, cell] : before) after.try_emplace(key);
  std::vector<ImportReport::Difference> differences;
  for (const auto& [key, cell] : after) {
    if (before[key] != cell) differences.push_back({key, before[key], cell});
  }
  return differences;
}

class Import {
 public:
  Import(SourceSet::View& view, const ImportOptions& options) : view_(view), options_(options) {}

  Result<ImportReport> run(std::string_view text) {
    WEIR_TRY(find_owners(text));
    TagSheet sheet = WEIR_TRY(TagSheet::open(text, ""));
    while (report_.mistakes.size() < kMostMistakes && WEIR_TRY(sheet.next())) {
      const Status read = read_row(sheet);
      if (read.ok()) continue;
      const Status::Parameters facts = read.parameters();
      report_.mistakes.push_back(
          {sheet.row(), facts.empty() ? "" : facts.back().second, std::string(read.message())});
    }
    for (auto& [index, target] : targets_) finish(view_.current[index], target);
    return std::move(report_);
  }

 private:
  struct Target {
    SourceBuilder checker;
    std::map<std::string, Cells> unlisted;  // Its tags that no row has named so far.
    TagList::Edits edits;
  };

  std::string_view source_of(const TagSheet& sheet) const {
    const std::string_view named = sheet.cell(kSourceColumn);
    return named.empty() ? options_.source : named;
  }

  // A name is free for another source if this import removes it from its own.
  Status find_owners(std::string_view text) {
    std::set<std::string> emptied;
    TagSheet sheet = WEIR_TRY(TagSheet::open(text, ""));
    while (options_.removes_missing && WEIR_TRY(sheet.next()))
      emptied.insert(fold_case(source_of(sheet)));
    for (const auto& source : view_.current) {
      const bool is_emptied = emptied.contains(fold_case(source->name()));
      owners_.add(is_emptied ? SourceDefinition{source->settings} : *source);
    }
    return {};
  }

  Result<Target*> target_of(const TagSheet& sheet) {
    const std::string_view name = source_of(sheet);
    if (name.empty())
      return sheet.blame(kSourceColumn, "name the tag's source here, or one for the whole import");
    const auto source = find_source(view_.current, name);
    if (source == view_.current.end())
      return sheet.blame(kSourceColumn, no_such_source(name).message());
    const std::size_t index = source - view_.current.begin();
    if (!targets_.contains(index)) {
      auto checker = SourceBuilder::open((*source)->settings, view_.file.folder, owners_);
      if (!checker.ok()) return sheet.blame(kSourceColumn, checker.status().message());
      targets_.emplace(index, Target{*std::move(checker), (*source)->tags.by_name()});
    }
    return &targets_.at(index);
  }

  Status read_row(const TagSheet& sheet) {
    Target& target = *WEIR_TRY(target_of(sheet));
    const SourceDefinition& source = target.checker.definition;
    const std::string key = fold_case(sheet.cell("name"));
    const auto old = target.unlisted.extract(key);
    const Cells before = old ? old.mapped() : Cells();
    const Settings tag = WEIR_TRY(sheet.read(source.schema().tag, before));
    WEIR_TRY(target.checker.add_tag(tag));
    Cells after = tag.cells();
    if (after == before) {
      ++report_.unchanged;
      return {};
    }
    (old ? report_.changed : report_.added).push_back({sheet.row(), source.name(), name_in(after)});
    if (old) report_.changed.back().differences = differences_between(before, after);
    target.edits[key] = std::move(after);
    return {};
  }

  void finish(std::shared_ptr<const SourceDefinition>& source, Target& target) {
    if (!options_.removes_missing) target.unlisted.clear();
    for (const auto& [key, tag] : target.unlisted) {
      report_.removed.push_back({0, source->name(), name_in(tag)});
      target.edits[key] = std::nullopt;
    }
    if (!report_.mistakes.empty() || target.edits.empty()) return;
    source = std::make_shared<SourceDefinition>(
        SourceDefinition{source->settings, source->tags.edited(std::move(target.edits))});
  }

  SourceSet::View& view_;
  const ImportOptions& options_;
  TagOwners owners_;
  std::map<std::size_t, Target> targets_;  // By place in the view.
  ImportReport report_;
};

}  // namespace

Result<ImportReport> import_tags(SourceSet::View& view, std::string_view sheet,
                                 const ImportOptions& options) {
  return Import(view, options).run(sheet);
}

}  // namespace weir::hub
