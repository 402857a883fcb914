#include "table/column_file.h"

#include <sstream>

#include "base/text.h"
#include "table/column.h"
#include "table/format/xml_document.h"

namespace weir::table {

std::string save_columns(std::span<const Cells> columns) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("columns");
  root.append_attribute("version") = 1;
  for (const Cells& column : columns) {
    pugi::xml_node element = root.append_child("column");
    for (const Setting& setting : column_settings()) {
      const auto given = column.find(setting.name);
      if (given != column.end())
        element.append_attribute(given->first.c_str()) = given->second.c_str();
    }
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

Result<std::vector<Settings>> load_columns(std::string_view xml, std::string_view file_name) {
  pugi::xml_document document;
  WEIR_TRY(load_xml(xml, document).with_context(file_name));
  const pugi::xml_node root = document.document_element();
  if (!same_word(root.name(), "columns") || root.attribute("version").as_int(1) != 1)
    return invalid(R"({}: expected Weir's <columns version="1">)", file_name);

  std::vector<Settings> columns;
  for (const pugi::xml_node element : root.children()) {
    if (columns.size() == kMostColumns)
      return invalid("{}: a table has at most {} columns", file_name, kMostColumns);
    const std::string place = fmt::format(
        "{}:{}", file_name, std::ranges::count(xml.substr(0, element.offset_debug()), '\n') + 1);
    if (!same_word(element.name(), "column") || !element.first_child().empty())
      return invalid(R"({}: expected only elements such as <column name="a"/>)", place);
    Cells cells;
    for (const pugi::xml_attribute attribute : element.attributes()) {
      if (!is_utf8(attribute.name()) || !is_utf8(attribute.value()))
        return invalid("{}: this is not UTF-8 text; save the file as UTF-8", place);
      if (*attribute.value() != '\0') cells[fold_case(attribute.name())] = attribute.value();
    }
    Settings& column = columns.emplace_back("column", place);
    WEIR_TRY(column.read(column_settings(), cells));
    WEIR_TRY(read_column(column));
  }
  return columns;
}

}  // namespace weir::table
