#include "base/input.h"

#include <fstream>
#include <sstream>

namespace weir {

Result<std::string> read_input(const std::string& path) {
  std::ifstream file(path);
  file.peek();
  if (!file.is_open() || file.bad()) {
    return invalid("cannot read {}: {}", path, std::generic_category().message(errno));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

}  // namespace weir
