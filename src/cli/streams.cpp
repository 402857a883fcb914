#include <fstream>

#include "cli/commands.h"
#include "cli/stream_choice.h"

namespace weir::cli {
namespace {

Status write_resource_file(const std::string& path, const std::vector<Json>& streams) {
  Buffer text;
  JsonWriter json(text);
  json.begin_array();
  for (const Json& stream : streams)
    json.begin_object().member("id", stream["Id"].text()).end_object();
  json.end_array();
  if ((std::ofstream(path) << text.view() << '\n' << std::flush).good()) return {};
  return invalid("cannot write {}: {}", path, std::generic_category().message(errno));
}

}  // namespace

void add_streams_command(const Command& weir) {
  const HubCommand command(weir, "streams", "List or search a hub's streams",
                           "weir streams 'pump*' --json");
  const StreamChoice& choice = StreamChoice::declare(command);
  auto& resource_file = command->keep<std::string>();
  command->option("--resource-file FILE", resource_file,
                  "Also write their ids to this file, for weir read");
  command.run([&](client::Client& hub, bool as_json) -> Status {
    const std::vector<Json> streams = WEIR_TRY(choice.fetch(hub));
    if (!resource_file.empty()) WEIR_TRY(write_resource_file(resource_file, streams));
    print_items(streams, as_json, {"ID", "TYPE", "NAME", "DESCRIPTION"}, [](const Json& stream) {
      return TextCells{stream["Id"].text(), stream["TypeId"].text(), stream["Name"].text(),
                       stream["Description"].text()};
    });
    return {};
  });
}

}  // namespace weir::cli
