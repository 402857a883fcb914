#pragma once

#include <string>

#include "base/status.h"

namespace weir {

// A file that the user names, which unlike those of the store may be read-only or a pipe.
Result<std::string> read_input(const std::string& path);

}  // namespace weir
