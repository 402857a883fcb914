#include "store/mirrored_file.h"

#include "base/compression.h"
#include "store/frame.h"

namespace weir::store {
namespace {

constexpr std::uint64_t kSeed = 0;

Result<Buffer> read_copy(const Environment& environment, const std::string& path) {
  const auto file = WEIR_TRY(environment.files.open(path));
  const std::uint64_t size = WEIR_TRY(file->size());
  FrameScanner scanner(*file, kSeed, 0, size);
  const auto frame = WEIR_TRY(scanner.next());
  if (!frame || frame->offset != 0) {
    environment.damage.report(path, 0, size, "its other copy is used if that is whole");
    return error(Code::kDamaged, "{} is damaged", path);
  }
  Buffer contents;
  WEIR_TRY(decompress(WEIR_TRY(read_header(frame->payload, path)), contents));
  return contents;
}

bool is_lost(const Result<Buffer>& copy) {
  return copy.status().code() == Code::kNotFound || copy.status().code() == Code::kDamaged;
}

}  // namespace

Status write_mirrored(FileSystem& files, const std::string& folder, const std::string& name,
                      std::string_view contents) {
  Buffer packed;
  compress(contents, packed);
  Buffer frame;
  append_header_frame(frame, kSeed, packed.view());
  WEIR_TRY(replace_file(files, folder, name, frame.view()));
  return replace_file(files, folder, name + std::string(kMirrorSuffix), frame.view());
}

Result<Buffer> read_mirrored(const Environment& environment, const std::string& folder,
                             const std::string& name) {
  // The first is written first, so it is never the older one.
  auto first = read_copy(environment, folder + "/" + name);
  auto second = read_copy(environment, folder + "/" + name + std::string(kMirrorSuffix));
  if (first.ok() && second.ok() && first->view() == second->view()) return first;
  if (first.status().code() == Code::kDamaged && !second.ok()) return first;

  Buffer contents = WEIR_TRY(is_lost(first) ? second : first);
  WEIR_TRY(write_mirrored(environment.files, folder, name, contents.view()));
  return contents;
}

}  // namespace weir::store
