#include "base/file_system.h"

namespace weir {

Result<Buffer> read_file(FileSystem& files, const std::string& path) {
  const auto file = WEIR_TRY(files.open(path));
  Buffer bytes;
  WEIR_TRY(file->read(0, WEIR_TRY(file->size()), bytes));
  return bytes;
}

Status replace_file(FileSystem& files, const std::string& folder, const std::string& name,
                    std::string_view bytes) {
  const std::string path = folder + "/" + name;
  const std::string draft = path + ".new";
  const auto file = WEIR_TRY(files.create(draft));
  WEIR_TRY(file->write(0, bytes));
  WEIR_TRY(file->sync());
  WEIR_TRY(files.rename(draft, path));
  return files.sync_folder(folder);
}

}  // namespace weir
