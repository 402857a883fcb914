#include "cli/listing.h"

#include "base/text.h"

namespace weir::cli {

HubCommand::HubCommand(const Command& parent, const std::string& name, const std::string& help,
                       const std::string& example)
    : command_(parent.add(name, help, example)),
      remote_(&Remote::declare(command_)),
      as_json_(&command_.keep<bool>()) {
  command_.option("--json", *as_json_, "Print JSON");
}

HubCommand HubCommand::add(const std::string& name, const std::string& help,
                           const std::string& example) const {
  HubCommand child = *this;
  child.command_ = command_.add(name, help, example);
  return child;
}

void HubCommand::run(Action action) const {
  command_.run([remote = remote_, as_json = as_json_, action = std::move(action)]() -> Status {
    client::Client hub = WEIR_TRY(remote->connect());
    Status outcome = action(hub, *as_json);
    if (outcome.code() != Code::kUnauthenticated || !hub.account().client_id.empty())
      return outcome;
    return invalid(
        "{} needs credentials: set WEIR_CLIENT_ID and WEIR_CLIENT_SECRET, or give the hub's folder "
        "with --data",
        hub.account().url);
  });
}

Result<std::vector<Json>> fetch_all(client::Client& hub, const std::string& path,
                                    std::size_t page_size, std::string_view member) {
  std::vector<Json> all;
  for (;;) {
    const Json reply = WEIR_TRY(hub.call_for_json(
        "GET", fmt::format("{}{}skip={}&count={}", path, path.find('?') == path.npos ? '?' : '&',
                           all.size(), page_size)));
    const std::vector<Json> page = (member.empty() ? reply : reply[member]).items();
    WEIR_TRY(reply.status());
    all.insert(all.end(), page.begin(), page.end());
    if (page.size() < page_size) return all;
  }
}

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool is_c1 =
        byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
    shown += byte < ' ' || byte == 0x7F || is_c1 ? '?' : text[at];
    if (is_c1) ++at;
  }
  return shown;
}

void print_items(const std::vector<Json>& items, bool as_json, const TextCells& headings,
                 const std::function<TextCells(const Json&)>& cells_of) {
  if (as_json) {
    for (const Json& item : items)
      fmt::print("{}{}", &item == items.data() ? "[" : ",\n ", item.json_text());
    return fmt::print("{}]\n", items.empty() ? "[" : "");
  }
  std::vector<TextCells> rows{headings};
  std::ranges::transform(items, std::back_inserter(rows), cells_of);
  std::vector<std::size_t> widths(headings.size());
  for (TextCells& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], count_characters(row[column]));
    }
  }
  for (const TextCells& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += row[column] + std::string(widths[column] - count_characters(row[column]) + 2, ' ');
    }
    fmt::print("{}\n", trim(line));
  }
}

Status print_outcome(const Result<Json>& reply, bool as_json,
                     const std::function<std::string(const Json&)>& sentence) {
  WEIR_TRY(reply.status());
  fmt::print("{}\n", as_json ? reply->json_text() : sentence(*reply));
  return {};
}

Status print_outcome(const Result<Json>& reply, bool as_json, std::string_view sentence) {
  return print_outcome(reply, as_json,
                       [&](const Json& /*reply*/) { return std::string(sentence); });
}

Result<Json> find_by_id_or_name(const std::vector<Json>& items, std::string_view kind,
                                std::string_view wanted) {
  for (const std::string_view member : {"Id", "Name"}) {
    const auto is_wanted = [&](const Json& item) { return same_name(item[member].text(), wanted); };
    const auto count = std::ranges::count_if(items, is_wanted);
    if (count > 1)
      return invalid("more than one {} is called {}; give its id", kind, quote(wanted));
    if (count == 1) return *std::ranges::find_if(items, is_wanted);
  }
  return error(Code::kNotFound, "there is no {} {}", kind, quote(wanted));
}

std::string json_object(const std::function<void(JsonWriter&)>& write) {
  Buffer text;
  JsonWriter json(text);
  write(json.begin_object());
  json.end_object();
  return text.str();
}

}  // namespace weir::cli
