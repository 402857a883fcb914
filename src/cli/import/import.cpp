#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>

#include <filesystem>

#include "base/input.h"
#include "cli/commands.h"
#include "cli/import/importer.h"
#include "cli/listing.h"

namespace weir::cli {
namespace {

struct ImportOptions {
  std::string file;
  std::string stream;
  std::string type;
  std::string date_order;
  std::string time_zone;
  std::string encoding;
  std::vector<std::string> ignored_columns;
  bool dry_run = false;
};

Status import_text(client::Client& hub, bool as_json, const ImportOptions& options,
                   std::string_view text) {
  client::Layouts layouts(hub);
  std::vector<std::string_view> properties;
  if (!options.stream.empty()) {
    const auto type = hub.call_for_json(
        "GET", options.type.empty() ? "~/Streams/" + link::percent_encode(options.stream) + "/Type"
                                    : "~/Types/" + link::percent_encode(options.type));
    if (type.ok())
      std::ranges::transform(WEIR_TRY(layouts.add(*type))->fields(), std::back_inserter(properties),
                             &Field::id);
  }
  const Sheet sheet(text, options.stream, properties, options.ignored_columns);
  Importer importer(hub, sheet, WEIR_TRY(SheetTimes::make(options.date_order, options.time_zone)),
                    options.type);
  WEIR_TRY(importer.check().with_context(options.file));
  if (!options.dry_run) WEIR_TRY(importer.send());
  const std::string counts = json_object([&](JsonWriter& json) {
    json.member("events", importer.events())
        .member("streams", importer.streams())
        .member("new_streams", importer.new_streams());
  });
  return print_outcome(Json::parse(counts), as_json,
                       fmt::format("{} {} event(s) into {} stream(s), {} of them new",
                                   options.dry_run ? "Would import" : "Imported", importer.events(),
                                   importer.streams(), importer.new_streams()));
}

Status import_file(client::Client& hub, bool as_json, const ImportOptions& options) {
  namespace memory = boost::interprocess;
  const std::string path = options.file == "-" ? "/dev/stdin" : options.file;
  // A plain file is mapped, so that one larger than memory works.
  if (options.encoding.empty() && std::filesystem::is_regular_file(path) &&
      std::filesystem::file_size(path) > 0) {
    const memory::mapped_region region(memory::file_mapping(path.c_str(), memory::read_only),
                                       memory::read_only);
    return import_text(hub, as_json, options,
                       {static_cast<const char*>(region.get_address()), region.get_size()});
  }
  const std::string bytes = WEIR_TRY(read_input(path));
  return import_text(hub, as_json, options,
                     options.encoding.empty()
                         ? bytes
                         : WEIR_TRY(to_utf8(bytes, options.encoding).with_context(path)));
}

}  // namespace

void add_import_command(const Command& weir) {
  const HubCommand command(weir, "import", "Write a CSV file's events to history",
                           "weir import pumps.csv --time-zone Europe/Brussels");
  auto& options = command->keep<ImportOptions>();
  command
      ->required("FILE", options.file,
                 "Columns Stream, Timestamp and Value; or a time and one for each stream. - is "
                 "standard input")
      .option("--stream ID", options.stream,
              "The one stream that a file without a Stream column is for")
      .option("--type ID", options.type,
              "The type of streams that do not exist yet. Default: by their values")
      .option("--date-order ORDER", options.date_order, "dmy or mdy, for dates such as 01/03/2026")
      .option("--time-zone ZONE", options.time_zone, "Of times without an offset. Default: UTC")
      .option("--encoding NAME", options.encoding, "Such as windows-1252 or UTF-16. Default: UTF-8")
      .option("--ignore-column NAME", options.ignored_columns,
              "A column that is not to be imported; may be repeated")
      .option("--dry-run", options.dry_run, "Check the file, and write nothing");
  command.run(
      [&](client::Client& hub, bool as_json) { return import_file(hub, as_json, options); });
}

}  // namespace weir::cli
