#include "base/csv.h"
#include "base/input.h"
#include "base/text.h"
#include "cli/collect_commands.h"
#include "cli/remote.h"
#include "model/json_writer.h"

namespace weir::cli {
namespace {

struct TagOptions {
  std::string source;
  std::string file;
  std::optional<std::string> encoding;
  bool uses_semicolons = false;
  bool applies = false;
  bool removes_missing = false;
  std::string name;
  std::string value;

  std::string list_path() const {
    return "/weir/v1/tag-list?source=" + link::percent_encode(source);
  }
};

Status export_tags(const Remote& remote, const TagOptions& options) {
  const std::string path =
      fmt::format("{}&semicolons={}", options.list_path(), options.uses_semicolons);
  fmt::print("{}", WEIR_TRY(WEIR_TRY(remote.connect()).call({.url = path})).body);
  return {};
}

void print_import(const Json& report) {
  for (const auto& [fate, verb] :
       {std::pair("added", "add"), {"changed", "change"}, {"removed", "remove"}}) {
    for (const Json& tag : report[fate].items()) {
      if (tag["row"].present()) fmt::print("row {}: ", tag["row"].integer());
      fmt::print("{} {} in source {}\n", verb, quote(tag["name"].text()),
                 quote(tag["source"].text()));
      for (const Json& cell : tag["differences"].items()) {
        fmt::print("  {}: {} -> {}\n", cell["column"].text(), quote(cell["before"].text()),
                   quote(cell["after"].text()));
      }
    }
  }
  for (const Json& mistake : report["errors"].items())
    fmt::print("error: {}\n", mistake["message"].text());
  const auto count = [&](const char* name) { return report[name].items().size(); };
  fmt::print("{} to add, {} to change, {} to remove, {} unchanged, {} error(s)\n", count("added"),
             count("changed"), count("removed"), report["unchanged"].integer(), count("errors"));
}

Status import_tags(const Remote& remote, const TagOptions& options) {
  std::string sheet = WEIR_TRY(read_input(options.file));
  if (options.encoding)
    sheet = WEIR_TRY(to_utf8(sheet, *options.encoding).with_context(options.file));
  client::Client hub = WEIR_TRY(remote.connect());
  const std::string path =
      fmt::format("{}&remove_missing={}", options.list_path(), options.removes_missing);
  const Json preview = WEIR_TRY(hub.call_for_json("POST", path, sheet));
  print_import(preview);
  if (!preview["errors"].items().empty())
    return invalid("nothing was imported from {}", options.file);
  if (options.applies) WEIR_TRY(hub.call_for_json("POST", path + "&apply=true", sheet));
  fmt::print("{}\n",
             options.applies ? "Applied." : "That was a preview; --apply makes the changes.");
  return {};
}

Status set_tag(const Remote& remote, const TagOptions& options) {
  if (!is_utf8(options.value)) return invalid("the value is not UTF-8 text");
  Buffer body;
  write_json_string(body, options.value);
  const std::string path =
      fmt::format("/weir/v1/tags/{}/value", link::percent_encode(options.name));
  return WEIR_TRY(remote.connect())
      .call({.method = "PUT", .url = path, .body = body.view()})
      .status();
}

}  // namespace

void add_tag_commands(const Command& weir) {
  auto& options = weir.keep<TagOptions>();
  const Command tags = weir.add("tags", "Export, import and set the running hub's tags",
                                "weir tags export > tags.csv");
  const auto add = [&](const std::string& name, const std::string& help, const std::string& example,
                       auto action) {
    const Command command = tags.add(name, help, example);
    command.run(
        [&options, action, &remote = Remote::declare(command)] { return action(remote, options); });
    return command;
  };
  add("export", "Write the tags' settings as CSV", "weir tags export > tags.csv", export_tags)
      .option("--source NAME", options.source, "Only this source's")
      .option("--semicolons", options.uses_semicolons,
              "For a spreadsheet that uses decimal commas");
  add("import", "Preview a CSV file of tags, and with --apply make its changes",
      "weir tags import tags.csv --apply", import_tags)
      .required("FILE", options.file, "A row for each tag, and a column for each key")
      .option("--apply", options.applies, "Make the changes, all or none")
      .option("--source NAME", options.source, "For rows that name no source")
      .option("--remove-missing", options.removes_missing,
              "Remove the tags that the file lacks, from the sources that it names")
      .option("--encoding NAME", options.encoding, "Such as windows-1252; default UTF-8");
  add("set", "Set a memory tag", "weir tags set line1.target 72.5", set_tag)
      .required("TAG", options.name, "Its name")
      .required("VALUE", options.value, "A number, true, false, a time or text");
}

}  // namespace weir::cli
