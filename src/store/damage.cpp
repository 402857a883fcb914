#include "store/damage.h"

#include <algorithm>

#include "base/logging.h"
#include "base/text.h"

namespace weir::store {

DamageReports::DamageReports(FileSystem& files, std::string data_folder)
    : files_(files), data_folder_(std::move(data_folder)), folder_(data_folder_ + "/damaged") {
  const auto names = files_.list(folder_);
  if (!names.ok()) return;
  for (const std::string& name : *names) {
    if (!name.ends_with(".txt")) continue;
    const auto note = read_file(files_, folder_ + "/" + name);
    if (note.ok()) notes_.emplace(name, as_utf8(trim(note->view())));
  }
}

void DamageReports::report(const std::string& path, std::uint64_t begin, std::uint64_t end,
                           std::string_view consequence) {
  const std::string relative = path.substr(data_folder_.size() + 1);
  std::string name = fmt::format("{}-{}", relative, begin);
  std::ranges::replace(name, '/', '-');

  const std::lock_guard lock(mutex_);
  const std::string note =
      begin < end
          ? fmt::format("{} is damaged from byte {} to {}: {}", relative, begin, end, consequence)
          : fmt::format("{} is missing or cut short: {}", relative, consequence);
  if (!notes_.emplace(name + ".txt", note).second) return;
  warn("{}", note);
  if (const Status saved = save(name, path, begin, end); !saved.ok()) {
    warn("the damage could not be set aside: {}", saved.message());
  }
}

Status DamageReports::save(const std::string& name, const std::string& path, std::uint64_t begin,
                           std::uint64_t end) {
  WEIR_TRY(files_.make_folder(folder_));
  if (begin < end) {
    Buffer bytes;
    WEIR_TRY(WEIR_TRY(files_.open(path))->read(begin, end - begin, bytes));
    WEIR_TRY(replace_file(files_, folder_, name + ".bin", bytes.view()));
  }
  return replace_file(files_, folder_, name + ".txt", notes_.at(name + ".txt") + "\n");
}

std::vector<std::string> DamageReports::notes() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> notes;
  notes.reserve(notes_.size());
  for (const auto& [name, note] : notes_) notes.push_back(note);
  return notes;
}

}  // namespace weir::store
