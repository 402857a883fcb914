#include "push/destination.h"

#include <filesystem>

#include "base/hash.h"
#include "base/input.h"

namespace weir::push {

std::string message_id(const Parcel& parcel, const Message& message) {
  const std::uint64_t contents = hash_bytes(message.body.view());
  return fmt::format("{}-{:016x}", record_id(parcel[message.begin]), contents);
}

Result<std::string> DestinationSettings::file(std::string_view key) const {
  if (!connection.has(key)) return std::string();
  std::string path =
      std::filesystem::absolute(std::filesystem::path(folder) / connection.text(key));
  WEIR_TRY(connection.check(key, read_input(path)));
  return path;
}

}  // namespace weir::push
