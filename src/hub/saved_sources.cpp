#include "hub/saved_sources.h"

#include "base/logging.h"
#include "base/text.h"

namespace weir::hub {
namespace {

constexpr std::string_view kSavedSourcePrefix = "source/";

}  // namespace

Result<std::map<std::string, SourceChanges>> SavedSources::load() {
  std::map<std::string, SourceChanges> saved;
  for (const auto& [key, json] : system_.under(kSavedSourcePrefix)) {
    saved[key] =
        WEIR_TRY(SourceChanges::from_json(json).with_context("saved source " + quote(key)));
    const std::string path = fmt::format("{}/{}.json", folder_, key);
    if (const Result<Buffer> copy = read_file(files_, path); copy.ok() && copy->view() == json)
      continue;
    warn("{} is missing, damaged or out of date; using the last good copy, from the system log",
         path);
    write_copy(key, json);
  }
  return saved;
}

Status SavedSources::save(const Edits& edits) {
  std::vector<store::SystemLog::Edit> records;
  for (const auto& [name, changes] : edits) {
    store::SystemLog::Edit record{std::string(kSavedSourcePrefix) + fold_case(name)};
    if (changes) record.value = changes->to_json();
    if (system_.get(record.key) != record.value) records.push_back(std::move(record));
  }
  if (records.empty()) return {};
  WEIR_TRY(system_.commit(records));
  for (const auto& [key, json] : records) write_copy(key.substr(kSavedSourcePrefix.size()), json);
  return {};
}

// A failure undoes nothing, and the next `load` tries again.
void SavedSources::write_copy(const std::string& key, const std::optional<std::string>& json) {
  const std::string name = key + ".json";
  Status written = files_.make_folder(folder_);
  if (written.ok()) {
    written =
        json ? replace_file(files_, folder_, name, *json) : files_.remove(folder_ + "/" + name);
  }
  if (!written.ok())
    warn("source {} is saved, but not its file: {}", quote(key), written.message());
}

}  // namespace weir::hub
