#include <filesystem>

#include "base/clock.h"
#include "base/input.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/listing.h"
#include "hub/table_config.h"
#include "table/column_file.h"
#include "table/grid.h"
#include "table/inference.h"
#include "table/preview.h"

namespace weir::cli {
namespace {

// Where `infer` and `preview` find a table's settings and its messages. They need no hub.
struct DraftOptions {
  std::string name;
  std::string config_file;
  std::string sample_file;
  std::string format;
  std::string column_file;
  std::vector<std::string> keys;
  std::int64_t count = 0;
  std::string wait;

  static DraftOptions& declare(const Command& command, std::int64_t count, std::string wait) {
    auto& options = command.keep<DraftOptions>();
    options.count = count;
    options.wait = std::move(wait);
    command.option("NAME", options.name, "A table of the configuration file")
        .option("--config FILE", options.config_file, "The file, which gives the subscription")
        .option("--file FILE", options.sample_file, "A sample message, instead of the subscription")
        .option("--format FORMAT", options.format,
                "json, xml, text or fix; default by the file's name")
        .option("--set KEY=VALUE", options.keys, "A key of the table, such as delimiter=;")
        .option("--count N", options.count, "End after this many messages")
        .option("--wait DURATION", options.wait, "End after this long; default " + options.wait);
    return options;
  }

  std::string format_by_name() const {
    const std::string ending = fold_case(std::filesystem::path(sample_file).extension().string());
    if (ending == ".csv" || ending == ".tsv" || ending == ".txt") return "text";
    return ending == ".xml" || ending == ".fix" ? ending.substr(1) : "json";
  }

  Result<table::TableSettings> settings() const {
    if (name.empty() != config_file.empty() || (name.empty() && sample_file.empty()))
      return invalid("give a table's NAME with --config, or a sample with --file, or both");
    hub::TableDefinition definition{{{"name", "sample"}, {"format", format_by_name()}}};
    if (!name.empty())
      definition = hub::TableDefinition::of(WEIR_TRY(hub::load_table_settings(config_file, name)));
    if (!format.empty()) definition.settings["format"] = format;
    for (const std::string& pair : keys) {
      const std::size_t equals = pair.find('=');
      if (equals == pair.npos) return invalid("--set: {} is not KEY=VALUE", quote(pair));
      definition.settings[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    table::TableSettings given =
        WEIR_TRY(definition.read(std::filesystem::path(config_file).parent_path()));
    if (!column_file.empty())
      given.columns = WEIR_TRY(table::load_columns(WEIR_TRY(read_input(column_file)), column_file));
    return given;
  }

  Result<table::Listening> listening() const {
    const auto duration = parse_duration(wait);
    if (!duration) return invalid("--wait: {} is not a duration such as 30s", quote(wait));
    if (count < 0) return invalid("--count cannot be negative");
    return table::Listening{static_cast<std::size_t>(count), *duration};
  }

  Result<std::vector<table::Delivery>> samples(const table::TablePlan& plan) const {
    if (sample_file.empty()) return table::gather_samples(plan, WEIR_TRY(listening()));
    std::string body = WEIR_TRY(read_input(sample_file));
    return std::vector<table::Delivery>{{std::move(body)}};
  }
};

// TOML's strings are JSON's, apart from what names an environment variable.
std::string toml_pair(const std::string& key, const std::string& value) {
  Buffer quoted;
  write_json_string(quoted, value);
  std::string text = key == "header_row" ? value : quoted.str();
  for (std::size_t at = 0; (at = text.find("${", at)) != text.npos; at += 3) text.insert(at, "$");
  return fmt::format("{} = {}", key, text);
}

Status infer_table(const DraftOptions& options, const std::string& saved_file) {
  const table::TablePlan plan = WEIR_TRY(table::plan_intake(WEIR_TRY(options.settings())));
  const table::Inference found = WEIR_TRY(infer_columns(plan, WEIR_TRY(options.samples(plan))));
  fmt::print("{}\n", toml_pair("format", std::string(plan.format->name)));
  for (const auto& [key, value] : found.settings) fmt::print("{}\n", toml_pair(key, value));
  fmt::print("column = [\n");
  for (const Cells& column : found.columns) {
    std::string line;
    for (const Setting& setting : table::column_settings()) {
      const auto given = column.find(setting.name);
      if (given == column.end()) continue;
      line += (line.empty() ? "" : ", ") + toml_pair(given->first, given->second);
    }
    fmt::print("  {{ {} }},\n", line);
  }
  fmt::print("]\n");
  for (const std::string& doubt : found.doubts) fmt::print("# Check: {}\n", printable(doubt));
  if (saved_file.empty()) return {};
  const std::filesystem::path path = std::filesystem::absolute(saved_file);
  return replace_file(real_file_system(), path.parent_path(), path.filename(),
                      table::save_columns(found.columns));
}

Status preview_rows(const DraftOptions& options) {
  table::TableSettings given = WEIR_TRY(options.settings());
  if (given.columns.empty() && !options.sample_file.empty()) {
    const table::TablePlan intake = WEIR_TRY(table::plan_intake(given));
    table::Inference found = WEIR_TRY(infer_columns(intake, WEIR_TRY(options.samples(intake))));
    for (const std::string& doubt : found.doubts)
      fmt::print(stderr, "Check: {}\n", printable(doubt));
    hub::TableDefinition definition = hub::TableDefinition::of(given);
    definition.settings.merge(found.settings);
    definition.columns = std::move(found.columns);
    given = WEIR_TRY(definition.read(given.folder));
  }
  const table::TablePlan plan = WEIR_TRY(table::plan_table(given));
  table::MessageReader reader(plan);
  table::Records records(plan.columns, plan.decimal_mark);
  const auto print = [&](const table::Delivery& delivery) -> Status {
    records.truncate(0);
    WEIR_TRY(delivery.fault);
    WEIR_TRY(reader.read({delivery.body, delivery.topic}, SystemClock().now(), records));
    const table::Grid grid = grid_of(plan, records);
    table::GridWriter writer(grid);
    Buffer lines;
    for (std::size_t row = 0; row < grid.size; ++row) {
      writer.write_object(lines, row);
      lines.append('\n');
    }
    fmt::print("{}", lines.view());
    std::fflush(stdout);
    return {};
  };
  if (!options.sample_file.empty()) return print(WEIR_TRY(options.samples(plan))[0]);
  bool is_announced = false;
  return table::listen(plan, WEIR_TRY(options.listening()), [&](auto arrived) {
    if (!std::exchange(is_announced, true)) fmt::print(stderr, "Subscribed\n");
    for (const table::Delivery& delivery : arrived) {
      if (const Status status = print(delivery); !status.ok())
        fmt::print(stderr, "Rejected: {}\n", printable(status.message()));
    }
    return Status();
  });
}

Status list_live_tables(client::Client& hub, bool as_json) {
  const Json tables = WEIR_TRY(hub.call_for_json("GET", "/weir/v1/tables"));
  print_items(tables.items(), as_json, {"TABLE", "STATE", "ROWS", "MESSAGES", "REJECTED", "NOTE"},
              [](const Json& table) {
                TextCells cells;
                for (const char* key : {"name", "state", "rows", "messages", "rejected", "message"})
                  cells.push_back(table[key].scalar_text());
                return cells;
              });
  return tables.status();
}

Status list_rejected(client::Client& hub, bool as_json, const std::string& name) {
  const Json kept = WEIR_TRY(hub.call_for_json(
      "GET", fmt::format("/weir/v1/tables/{}/rejected", link::percent_encode(name))));
  print_items(kept.items(), as_json, {"TIME", "REASON", "MESSAGE"}, [](const Json& each) {
    return TextCells{each["time"].text(), each["reason"].text(), quote(each["message"].text())};
  });
  return kept.status();
}

struct RowsOptions {
  std::string name;
  std::map<std::string, std::string> query;
  std::vector<std::string> parameters;
};

Status print_table_rows(client::Client& hub, bool as_json, const RowsOptions& options) {
  std::string path = fmt::format("/weir/v1/tables/{}/rows{}?", link::percent_encode(options.name),
                                 as_json ? "" : ".csv");
  for (const auto& [key, value] : options.query)
    path += fmt::format("{}={}&", key, link::percent_encode(value));
  for (const std::string& pair : options.parameters) {
    const std::size_t equals = pair.find('=');
    if (equals == pair.npos) return invalid("--param: {} is not NAME=VALUE", quote(pair));
    path += fmt::format("param.{}={}&", link::percent_encode(pair.substr(0, equals)),
                        link::percent_encode(pair.substr(equals + 1)));
  }
  path.pop_back();
  const auto print = [](std::string_view part) {
    fmt::print("{}", part);
    return Status();
  };
  return hub.call({.url = path, .sink = print}).status();
}

void add_draft_commands(const Command& tables) {
  const Command infer =
      tables.add("infer", "Work out a table's columns, and print them as TOML",
                 "weir tables infer quotes --config plant.toml --save columns.xml");
  const DraftOptions& inferred = DraftOptions::declare(infer, 20, "30s");
  auto& saved_file = infer.keep<std::string>();
  infer.option("--save FILE", saved_file, "Also write the columns as XML").run([&] {
    return infer_table(inferred, saved_file);
  });

  const Command preview =
      tables.add("preview", "Print records as they come, or those of a file, and store nothing",
                 "weir tables preview quotes --config plant.toml");
  DraftOptions& previewed = DraftOptions::declare(preview, 0, "1d");
  preview.option("--columns FILE", previewed.column_file, "Columns that were saved as XML")
      .run([&] { return preview_rows(previewed); });
}

}  // namespace

void add_table_commands(const Command& weir) {
  const HubCommand tables(weir, "tables", "List the live tables, or work with one", "weir tables");
  tables.run(list_live_tables);

  const HubCommand rows = tables.add("rows", "Print a table's rows as CSV",
                                     "weir tables rows quotes --sort 'bid desc' --count 10");
  auto& options = rows->keep<RowsOptions>();
  rows->required("NAME", options.name, "The table")
      .option("--sort COLUMNS", options.query["sort"], "Such as 'bid desc,symbol'")
      .option("--filter TEXT", options.query["filter"], "Such as 'bid gt 100'")
      .option("--param NAME=VALUE", options.parameters, "Overrides a parameter")
      .option("--group COLUMNS", options.query["group"], "A row for each group")
      .option("--aggregate LIST", options.query["aggregate"], "Such as 'sum(size),max(at)'")
      .option("--count N", options.query["count"], "At most this many");
  rows.run(
      [&](client::Client& hub, bool as_json) { return print_table_rows(hub, as_json, options); });

  const HubCommand rejected = tables.add(
      "rejected", "List the last messages that could not be read", "weir tables rejected quotes");
  auto& name = rejected->keep<std::string>();
  rejected->required("NAME", name, "The table");
  rejected.run(
      [&](client::Client& hub, bool as_json) { return list_rejected(hub, as_json, name); });

  add_draft_commands(*tables);
}

}  // namespace weir::cli
