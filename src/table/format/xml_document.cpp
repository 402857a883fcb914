#include "table/format/xml_document.h"

#include <algorithm>

namespace weir::table {

Status load_xml(std::string_view text, pugi::xml_document& document) {
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(),
                           pugi::parse_default | pugi::parse_doctype | pugi::parse_trim_pcdata);
  if (!result) {
    return invalid("line {} is not valid XML: {}",
                   std::ranges::count(text.substr(0, result.offset), '\n') + 1,
                   result.description());
  }
  for (const pugi::xml_node node : document.children()) {
    // The library would leave their references in the text as they are.
    const std::string_view content = node.value();
    if (node.type() == pugi::node_doctype && content.find("<!ENTITY") != content.npos)
      return invalid("XML that declares entities is not read");
  }
  return {};
}

}  // namespace weir::table
