#pragma once

#include <functional>

#include "cli/remote.h"
#include "model/json_writer.h"

namespace weir::cli {

// What the commands that list and change a hub's objects share.

using TextCells = std::vector<std::string>;

// A command that talks to a hub, and prints for people unless it is given --json.
class HubCommand {
 public:
  // `as_json` tells the action how to print.
  using Action = std::function<Status(client::Client& hub, bool as_json)>;

  HubCommand(const Command& parent, const std::string& name, const std::string& help,
             const std::string& example);
  HubCommand add(const std::string& name, const std::string& help,
                 const std::string& example) const;

  const Command* operator->() const { return &command_; }
  const Command& operator*() const { return command_; }
  void run(Action action) const;

 private:
  Command command_;
  const Remote* remote_;
  bool* as_json_;
};

// Every item of a route that pages with skip and count. `member` names the array, if it is inside
// an object.
Result<std::vector<Json>> fetch_all(client::Client& hub, const std::string& path,
                                    std::size_t page_size, std::string_view member = "");

// As a JSON array, or as aligned columns.
void print_items(const std::vector<Json>& items, bool as_json, const TextCells& headings,
                 const std::function<TextCells(const Json&)>& cells_of);

// The hub's reply, or else a sentence.
Status print_outcome(const Result<Json>& reply, bool as_json,
                     const std::function<std::string(const Json&)>& sentence);
Status print_outcome(const Result<Json>& reply, bool as_json, std::string_view sentence);

// Without control characters, which a terminal would obey.
std::string printable(std::string_view text);

// The one item whose Id, or else whose Name, is `wanted`.
Result<Json> find_by_id_or_name(const std::vector<Json>& items, std::string_view kind,
                                std::string_view wanted);

// A JSON object, by `write(json)` for its members.
std::string json_object(const std::function<void(JsonWriter&)>& write);

}  // namespace weir::cli
