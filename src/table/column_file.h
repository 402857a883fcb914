#pragma once

#include <span>

#include "base/settings.h"

// Columns as an XML file, which docs/table-formats.md describes.
namespace weir::table {

std::string save_columns(std::span<const Cells> columns);

// Errors name `file_name` and the line.
Result<std::vector<Settings>> load_columns(std::string_view xml, std::string_view file_name);

}  // namespace weir::table
