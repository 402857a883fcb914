#include "hub/saved_objects.h"

#include "base/logging.h"
#include "base/text.h"

namespace weir::hub {
namespace {

// A name may hold a slash, and must not lead out of the folder.
std::string copy_name(std::string_view key) {
  std::string name;
  for (const char c : key) name += c == '/' ? "%2F" : c == '%' ? "%25" : std::string(1, c);
  return name + ".json";
}

}  // namespace

std::vector<std::pair<std::string, std::string>> SavedObjects::load() {
  auto saved = system_.under(kind_ + "/");
  for (const auto& [key, json] : saved) {
    const std::string path = folder_ + "/" + copy_name(key);
    if (const Result<Buffer> copy = read_file(files_, path); copy.ok() && copy->view() == json)
      continue;
    warn("{} is missing, damaged or out of date; using the last good copy, from the system log",
         path);
    write_copy(key, json);
  }
  return saved;
}

Status SavedObjects::save(const Edits& edits) {
  std::vector<store::SystemLog::Edit> records;
  for (const auto& [name, json] : edits) {
    store::SystemLog::Edit record{kind_ + "/" + fold_case(name), json};
    if (system_.get(record.key) != record.value) records.push_back(std::move(record));
  }
  if (records.empty()) return {};
  WEIR_TRY(system_.commit(records));
  for (const auto& [key, json] : records) write_copy(key.substr(kind_.size() + 1), json);
  return {};
}

// A failure undoes nothing, and the next `load` tries again.
void SavedObjects::write_copy(const std::string& key, const std::optional<std::string>& json) {
  const std::string name = copy_name(key);
  Status written = files_.make_folder(folder_);
  if (written.ok()) {
    written =
        json ? replace_file(files_, folder_, name, *json) : files_.remove(folder_ + "/" + name);
  }
  if (!written.ok())
    warn("{} {} is saved, but not its file: {}", kind_, quote(key), written.message());
}

}  // namespace weir::hub
