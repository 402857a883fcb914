#pragma once

#include <pugixml.hpp>

#include "base/status.h"

namespace weir::table {

// Follows the text's own encoding. Nothing outside the text is ever read, and one that declares
// entities is refused. Errors name the line.
Status load_xml(std::string_view text, pugi::xml_document& document);

}  // namespace weir::table
