#pragma once

#include <span>
#include <string_view>

namespace weir::api {

struct ConsoleFile {
  std::string_view name;
  std::string_view media_type;
  std::string_view bytes;
};

// What the build makes of the `console` folder.
std::span<const ConsoleFile> console_files();

}  // namespace weir::api
