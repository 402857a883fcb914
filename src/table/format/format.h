#pragma once

#include <memory>
#include <span>

#include "table/records.h"
#include "table/survey.h"

namespace weir::table {

// Reads the bodies of messages. For one thread at a time.
class Parser {
 public:
  virtual ~Parser() = default;

  // Has each record's value at `path` put into `column`.
  virtual Status add_column(std::size_t column, const std::string& path) = 0;
  // Adds the body's records. It is UTF-8 text unless the format `checks_encoding`.
  virtual Status parse(std::string_view body, Records& out) = 0;
};

struct Format {
  std::string_view name;
  std::string_view help;
  // Beside the table's own keys.
  SettingList settings;
  // Errors name the key.
  Result<std::unique_ptr<Parser>> (*make_parser)(const Settings& table);
  // Notes what the bodies hold, and the settings that it had to work out.
  Status (*survey)(const Settings& table, std::span<const std::string> bodies, Survey& survey);
  std::string_view usual_time_format;
  // For a format that names its own encoding, or may hold raw bytes.
  bool checks_encoding = false;
};

const std::vector<Format>& formats();

Format json_format();
Format xml_format();
Format text_format();
Format fix_format();

}  // namespace weir::table
