#pragma once

#include "base/csv.h"
#include "hub/source_definition.h"

// Tags as the rows of a spreadsheet, with a column for each key.
namespace weir::hub {

inline constexpr std::string_view kSourceColumn = "source";

class TagSheet {
 public:
  // `text` outlives the sheet. `file_name`, which may be empty, starts each error.
  static Result<TagSheet> open(std::string_view text, std::string file_name);

  // Moves to the next row that is not empty; false at the end.
  Result<bool> next();
  std::size_t row() const { return csv_.row(); }
  // Empty if there is no such column.
  std::string_view cell(std::string_view key) const;
  // An error that names the row and the column.
  Status blame(std::string_view key, std::string_view problem) const;

  // The row's tag. Keys that have no column keep what they have in `before`.
  Result<Settings> read(const SettingList& declared, Cells before = {}) const;

 private:
  TagSheet(CsvReader csv, std::string file_name)
      : csv_(std::move(csv)), file_name_(std::move(file_name)) {}
  Settings blank() const;
  Result<std::string> plain_cell(const Setting& setting, const std::string& cell) const;

  CsvReader csv_;
  std::string file_name_;
  std::vector<std::string> keys_;  // By column.
};

// With the columns that some tag uses. Semicolons go with decimal commas.
std::string write_tag_sheet(const SourceDefinitions& sources, char separator);

}  // namespace weir::hub
