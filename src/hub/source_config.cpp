#include "hub/source_config.h"

#include <filesystem>

#include "base/input.h"
#include "hub/config_parts.h"
#include "hub/tag_sheet.h"

namespace weir::hub {
namespace {

// Only the user's file may name other files to read tags from.
const SettingList& tag_file_settings() {
  static const SettingList settings{
      {.name = "tag_file",
       .help = "A [CSV file](tag-lists.md) of further tags, relative to this file."},
      {.name = "tag_file_encoding",
       .preset = "UTF-8",
       .help = "Such as `windows-1252`, for a file that Excel saved as plain CSV."},
  };
  return settings;
}

Status add_row(const TagSheet& sheet, SourceBuilder& builder) {
  return builder.add_tag(WEIR_TRY(sheet.read(builder.definition.schema().tag)));
}

Status read_tag_file(const Settings& source, const std::string& folder, SourceBuilder& builder) {
  constexpr std::size_t kMostShown = 20;
  const std::string path = std::filesystem::path(folder) / source.text("tag_file");
  std::string text = WEIR_TRY(source.check("tag_file", read_input(path)));
  if (const std::string& encoding = source.text("tag_file_encoding"); encoding != "UTF-8") {
    text = WEIR_TRY(source.check("tag_file_encoding", to_utf8(text, encoding)));
  }
  TagSheet sheet = WEIR_TRY(TagSheet::open(text, path));
  std::string mistakes;
  std::size_t count = 0;
  std::size_t others = 0;
  const std::size_t tags_before = builder.definition.tags.size();
  while (WEIR_TRY(sheet.next())) {
    // Several sources may share one file, such as an export.
    const std::string_view owner = sheet.cell(kSourceColumn);
    if (!owner.empty() && !same_name(owner, source.text("name"))) {
      ++others;
    } else if (const Status added = add_row(sheet, builder); !added.ok() && ++count <= kMostShown) {
      mistakes += fmt::format("{}{}", count > 1 ? "\n" : "", added.message());
    }
  }
  if (count > kMostShown) mistakes += fmt::format("\nand {} more", count - kMostShown);
  if (count > 0) return {Code::kInvalid, mistakes};
  if (others > 0 && builder.definition.tags.size() == tags_before) {
    return source.blame("tag_file", "each of its rows names another source");
  }
  return {};
}

}  // namespace

std::size_t SourcesConfig::tag_count() const {
  std::size_t count = 0;
  for (const auto& source : sources) count += source->tags.size();
  return count;
}

Result<SourcesConfig> read_sources(const ConfigTable& root, const std::string& file_name) {
  SourcesConfig config{std::filesystem::path(file_name).parent_path()};
  UniqueNames names("source");
  TagOwners owners;
  for (const ConfigTable& table : WEIR_TRY(root.tables("source"))) {
    const Settings type = WEIR_TRY(table.peek(type_setting(collect::source_kinds())));
    const SourceSchema& schema = **SourceSchema::of(type.cells());
    const Settings source =
        WEIR_TRY(table.read(joined({schema.source, tag_file_settings()}), {"tag"}));
    WEIR_TRY(names.add(source));
    if (config.sources.size() == kMostSources) {
      return source.blame("name", fmt::format("a hub has at most {} sources", kMostSources));
    }
    SourceBuilder builder = WEIR_TRY(SourceBuilder::open(source, config.folder, owners));
    for (const ConfigTable& tag : WEIR_TRY(table.tables("tag"))) {
      WEIR_TRY(builder.add_tag(WEIR_TRY(tag.read(schema.tag))));
    }
    if (source.has("tag_file")) WEIR_TRY(read_tag_file(source, config.folder, builder));
    builder.definition.tags.shrink_to_fit();
    config.sources.push_back(
        std::make_shared<const SourceDefinition>(std::move(builder.definition)));
  }
  return config;
}

std::string source_reference() {
  std::string page =
      reference_section("[[source]]", joined({placement_settings(),
                                              {type_setting(collect::source_kinds())},
                                              collect::common_source_settings(),
                                              tag_file_settings()}));
  std::string tags = reference_section("[[source.tag]]", collect::common_tag_settings());
  for (const collect::SourceKind& kind : collect::source_kinds()) {
    page += reference_variant(kind.name, kind.help, kind.settings);
    if (kind.has_tags)
      tags += reference_variant(kind.name, "A tag of such a source also has:", kind.tag_settings);
  }
  return page + tags;
}

}  // namespace weir::hub
