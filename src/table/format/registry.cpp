#include "table/format/format.h"

namespace weir::table {

const std::vector<Format>& formats() {
  static const std::vector<Format> all{json_format(), xml_format(), text_format(), fix_format()};
  return all;
}

}  // namespace weir::table
