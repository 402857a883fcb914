#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/status.h"

namespace weir {

// Reads a table as people and spreadsheets save it: with commas, semicolons, tabs or bars, any line
// ending, a byte-order mark, titles above the header, and empty rows. Errors name the row.
class CsvReader {
 public:
  // The header is the first row with a cell called one of `known_columns`, in any letter case; that
  // row also decides the separator. `text` is UTF-8, and outlives the reader.
  static Result<CsvReader> open(std::string_view text,
                                std::span<const std::string_view> known_columns);
  CsvReader(CsvReader&&) noexcept;
  ~CsvReader();

  const std::vector<std::string>& header() const;
  std::optional<std::size_t> column(std::string_view name) const;

  // Moves to the next row that is not empty; false at the end.
  Result<bool> next();
  // As many as the header has, with the guard of `write_csv_text` taken off.
  const std::vector<std::string>& cells() const;
  // As a spreadsheet numbers it, from 1.
  std::size_t row() const;
  std::size_t bytes_read() const;

  // A cell's number with a decimal point. Refuses a spelling that can mean two numbers, such as
  // 1,234 in a file of commas. Text that is no number comes back as it is.
  Result<std::string> plain_number(std::string_view cell) const;

 private:
  class Parser;
  explicit CsvReader(std::unique_ptr<Parser> parser);

  std::unique_ptr<Parser> parser_;
  std::vector<std::string> header_;
};

// One cell, quoted if need be. Text that a spreadsheet would run as a formula gets a ' before it.
// Numbers and times need none of this, and are appended as they are.
void write_csv_text(Buffer& out, std::string_view text);

// From the encoding that the user named, such as "windows-1252" or "UTF-16", to UTF-8.
Result<std::string> to_utf8(std::string_view bytes, const std::string& encoding);

}  // namespace weir
