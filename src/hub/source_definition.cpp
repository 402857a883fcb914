#include "hub/source_definition.h"

#include "hub/config_parts.h"
#include "model/id.h"

namespace weir::hub {
namespace {

// A source's name is also that of a file.
constexpr std::size_t kMostSourceNameBytes = 200;

std::string cell_or(const Cells& cells, std::string_view key, std::string_view otherwise) {
  const auto found = cells.find(key);
  return std::string(found == cells.end() ? otherwise : found->second);
}

std::string place_of(std::string_view kind, const Cells& cells) {
  return fmt::format("{} {}", kind, quote(cell_or(cells, "name", "")));
}

std::string owned_name(const SourceDefinition& source, const std::string& name) {
  return source.space().key() + '/' + fold_case(name);
}

}  // namespace

const std::vector<SourceSchema>& SourceSchema::all() {
  static const std::vector<SourceSchema> schemas = [] {
    std::vector<SourceSchema> made;
    for (const collect::SourceKind& kind : collect::source_kinds()) {
      made.push_back({kind,
                      joined({placement_settings(),
                              {type_setting(collect::source_kinds())},
                              collect::common_source_settings(),
                              kind.settings}),
                      joined({kind.tag_settings, collect::common_tag_settings()})});
    }
    return made;
  }();
  return schemas;
}

Result<const SourceSchema*> SourceSchema::of(const Cells& settings) {
  const std::string type = cell_or(settings, "type", "");
  for (const SourceSchema& schema : all()) {
    if (same_word(schema.kind.name, trim(type))) return &schema;
  }
  return parse_setting(type_setting(collect::source_kinds()), type)
      .status()
      .with_context(place_of("source", settings) + ": type");
}

store::NamespaceName SourceDefinition::space() const {
  return {cell_or(settings, "tenant", kDefaultTenant),
          cell_or(settings, "namespace", kDefaultNamespace)};
}

SourceDefinitions::const_iterator find_source(const SourceDefinitions& sources,
                                              std::string_view name) {
  return std::ranges::find_if(sources,
                              [&](auto& source) { return same_name(source->name(), name); });
}

Status no_such_source(std::string_view name) {
  return error(Code::kNotFound, "there is no source {}", quote(name));
}

Status no_such_tag(std::string_view name) {
  return error(Code::kNotFound, "there is no tag {}", quote(name));
}

void TagOwners::add(const SourceDefinition& source) {
  for (const Cells& tag : source.tags) static_cast<void>(claim(source, name_in(tag)));
  if (source.settings.contains("health_tag")) {
    static_cast<void>(claim(source, source.settings.at("health_tag"), true));
  }
}

Status TagOwners::claim(const SourceDefinition& source, const std::string& name,
                        bool is_health_tag) {
  const Owner& owner =
      owners_.try_emplace(owned_name(source, name), Owner{source.name(), is_health_tag})
          .first->second;
  if (same_name(owner.source, source.name()) && owner.is_health_tag == is_health_tag) return {};
  return invalid("another tag is called {} too, in source {}", quote(name), quote(owner.source));
}

Result<SourceBuilder> SourceBuilder::open(const Settings& source, const std::string& folder,
                                          TagOwners& owners) {
  SourceDefinition definition{source.cells()};
  const SourceSchema& schema = definition.schema();
  std::erase_if(definition.settings,
                [&](auto& cell) { return !find_setting(schema.source, cell.first); });
  Status named = check_id(definition.name());
  if (definition.name().size() > kMostSourceNameBytes) {
    named = invalid("is longer than {} bytes", kMostSourceNameBytes);
  }
  if (!named.ok()) return source.blame("name", named.message());
  WEIR_TRY(read_placement(source));
  collect::SourcePlan plan = WEIR_TRY(collect::SourcePlan::make(schema.kind, source, folder));
  if (plan.health_tag) {
    const Status claimed = owners.claim(definition, plan.health_tag->name, true);
    if (!claimed.ok()) return source.blame("health_tag", claimed.message());
  }
  return SourceBuilder(std::move(definition), std::move(plan), owners);
}

Result<SourceBuilder> SourceBuilder::open(const Cells& source, const std::string& folder,
                                          TagOwners& owners) {
  Settings settings("", place_of("source", source));
  WEIR_TRY(settings.read(WEIR_TRY(SourceSchema::of(source))->source, source));
  return open(settings, folder, owners);
}

Status SourceBuilder::add_tag(const Settings& tag) {
  const std::string& name = tag.text("name");
  if (!definition.schema().kind.has_tags)
    return tag.blame("name", "this type of source takes no tags");
  if (!names_.insert(fold_case(name)).second) {
    return tag.blame("name", fmt::format("another tag is called {} too", quote(name)));
  }
  WEIR_TRY(plan.add_tag(tag));
  if (const Status claimed = owners_->claim(definition, name); !claimed.ok()) {
    return tag.blame("name", claimed.message());
  }
  definition.tags.add(tag.cells());
  return {};
}

Status SourceBuilder::add_tag(const Cells& tag) {
  Settings settings("", place_of("tag", tag));
  WEIR_TRY(settings.read(definition.schema().tag, tag));
  return add_tag(settings);
}

}  // namespace weir::hub
