#pragma once

#include <map>

#include "cli/import/sheet.h"
#include "cli/import/sheet_time.h"
#include "client/layouts.h"
#include "model/json_writer.h"

namespace weir::cli {

// Writes a sheet's events to a hub as Updates. It reads the sheet three times: to find the streams,
// to check every cell, and only then to send, so that a mistake leaves nothing half imported.
class Importer {
 public:
  // `type_id` is for streams that do not exist. If it is empty, their values decide.
  Importer(client::Client& hub, const Sheet& sheet, SheetTimes times, std::string type_id)
      : hub_(hub),
        sheet_(sheet),
        times_(std::move(times)),
        type_id_(std::move(type_id)),
        layouts_(hub) {}

  Status check();
  Status send();

  std::size_t events() const { return events_; }
  std::size_t streams() const { return targets_.size(); }
  std::size_t new_streams() const;

 private:
  struct Target {
    std::string id;
    const Layout* layout = nullptr;
    std::string new_type_id;  // Set if the stream must be created.
    // What its values could all be.
    bool are_numbers = true;
    bool are_integers = true;
    bool are_unsigned = true;
    bool are_booleans = true;
    bool exceed_double = false;
    std::size_t first_text_row = 0;
    bool has_number = false;
    bool has_quality = false;
  };

  Target& target_of(std::string_view id);
  Status survey(const SheetEvent& event, const CsvReader& csv);
  Status find_streams();
  Status choose_type(Target& target);
  Status write_event(JsonWriter& json, const SheetEvent& event, const CsvReader& csv);
  Status write_cell(JsonWriter& json, const Field& field, std::string_view cell,
                    const CsvReader& csv);
  Status create_streams();
  Status post(std::string_view kind, std::string_view body);

  client::Client& hub_;
  const Sheet& sheet_;
  SheetTimes times_;
  const std::string type_id_;
  client::Layouts layouts_;
  std::map<std::string, Target, std::less<>> targets_;  // By folded id.
  std::map<std::string, std::pair<std::string, const Layout*>>
      new_types_;  // By id: the SdsType too.
  std::size_t events_ = 0;
  Scalar scratch_;
};

}  // namespace weir::cli
