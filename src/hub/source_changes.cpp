#include "hub/source_changes.h"

#include "base/hash.h"
#include "base/text.h"
#include "hub/text_map_json.h"

namespace weir::hub {
namespace {

constexpr std::int64_t kChangesFormat = 1;

std::string digest_of(const std::string& cell) { return fmt::format("{:016x}", hash_bytes(cell)); }

std::string digest_of(const Cells& cells) {
  std::uint64_t hash = 0;
  for (const auto& [key, cell] : cells) hash = hash_bytes(cell, hash_bytes(key, hash));
  return fmt::format("{:016x}", hash);
}

// Empty where the map has nothing.
template <typename Map>
std::string digest_at(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? "" : digest_of(found->second);
}

// Leaves in `current` only what differs from `in_file`, and gives the digests of what that
// replaces.
template <typename Map>
TextMap keep_differences(const Map& in_file, Map& current) {
  TextMap replaced;
  for (const auto& [key, value] : in_file) {
    if (const auto found = current.find(key); found != current.end() && found->second == value) {
      current.erase(found);
    } else {
      replaced[key] = digest_of(value);
    }
  }
  return replaced;
}

// The changes that still stand: a new value for each key, or none to remove it.
template <typename Map>
auto standing_edits(const Map& in_file, const Map& given, const TextMap& replaced) {
  std::map<std::string, std::optional<typename Map::mapped_type>> edits(given.begin(), given.end());
  for (const auto& [key, digest] : replaced) edits.try_emplace(key);
  std::erase_if(edits, [&](const auto& edit) {
    const auto found = replaced.find(edit.first);
    return digest_at(in_file, edit.first) != (found == replaced.end() ? "" : found->second);
  });
  return edits;
}

}  // namespace

std::optional<SourceChanges> SourceChanges::between(const SourceDefinition* in_file,
                                                    const SourceDefinition& current) {
  if (in_file == nullptr) return SourceChanges{current.name(), false, current};
  SourceChanges changes{current.name(), true, {current.settings}};
  changes.replaced_settings = keep_differences(in_file->settings, changes.given.settings);
  std::map<std::string, Cells> tags = current.tags.by_name();
  changes.replaced_tags = keep_differences(in_file->tags.by_name(), tags);
  for (const auto& [name, tag] : tags) changes.given.tags.add(tag);
  const bool is_same = changes.given == SourceDefinition() && changes.replaced_settings.empty() &&
                       changes.replaced_tags.empty();
  return is_same ? std::nullopt : std::optional(std::move(changes));
}

std::optional<SourceDefinition> SourceChanges::applied_to(const SourceDefinition* in_file) const {
  if (in_file == nullptr) return amends_file ? std::nullopt : std::optional(given);
  SourceDefinition result{
      in_file->settings, in_file->tags.edited(standing_edits(in_file->tags.by_name(),
                                                             given.tags.by_name(), replaced_tags))};
  if (!amends_file) return result;
  for (const auto& [key, cell] :
       standing_edits(in_file->settings, given.settings, replaced_settings)) {
    result.settings.erase(key);
    if (cell) result.settings[key] = *cell;
  }
  return result;
}

std::string SourceChanges::to_json() const {
  Buffer out;
  JsonWriter json(out);
  json.begin_object().member("format", kChangesFormat).member("name", name);
  write_text_map(json.member("amends_file", amends_file).key("settings"), given.settings);
  json.key("tags").begin_array();
  for (const Cells& tag : given.tags) write_text_map(json, tag);
  write_text_map(json.end_array().key("replaced_settings"), replaced_settings);
  write_text_map(json.key("replaced_tags"), replaced_tags);
  json.end_object();
  return out.str();
}

Result<SourceChanges> SourceChanges::from_json(std::string_view text) {
  const Json json = Json::parse(text);
  if (json["format"].integer() != kChangesFormat) json.fail("it was saved by another version");
  SourceChanges changes{json["name"].text(),
                        json["amends_file"].boolean(),
                        {read_text_map(json["settings"])},
                        read_text_map(json["replaced_settings"]),
                        read_text_map(json["replaced_tags"])};
  for (const Json& tag : json["tags"].items()) changes.given.tags.add(read_text_map(tag));
  WEIR_TRY(json.status());
  return changes;
}

}  // namespace weir::hub
