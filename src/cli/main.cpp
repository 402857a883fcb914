#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "hub/config_schema.h"

namespace {

int run(int argc, char** argv) {
  CLI::App app("Weir collects plant data, keeps it, and hands every change on.", "weir");
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  app.require_subcommand(1);
  weir::Status outcome;

  weir::cli::ServeOptions serving;
  CLI::App* serve = app.add_subcommand("serve", "Run the hub until SIGTERM or Ctrl-C");
  serve->add_option("--config", serving.config_file, "Sources, jobs and settings")
      ->type_name("FILE");
  serve->add_option("--data", serving.data_folder, "The data folder; default weir-data")
      ->type_name("DIR");
  serve->add_option("--listen", serving.listen, "Default 127.0.0.1:5590")->type_name("HOST:PORT");
  serve->footer("Example: weir serve --config plant.toml --data /var/lib/weir");
  serve->callback([&] { outcome = weir::cli::serve(serving); });

  std::string config_file;
  CLI::App* check = app.add_subcommand("check", "Validate a configuration file without running it");
  check->add_option("--config", config_file, "The file to validate")->type_name("FILE")->required();
  check->footer("Example: weir check --config plant.toml");
  check->callback([&] { outcome = weir::cli::check(config_file); });

  CLI::App* settings = app.add_subcommand("settings", "Print every configuration key, as Markdown");
  settings->footer("Example: weir settings | less");
  settings->callback([] { fmt::print("{}", weir::hub::reference_page()); });

  CLI11_PARSE(app, argc, argv);
  if (!outcome.ok()) fmt::print(stderr, "weir: {}\n", outcome.message());
  return outcome.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) try {
  return run(argc, argv);
} catch (const std::exception& cause) {
  std::fprintf(stderr, "weir: %s\n", cause.what());
  return EXIT_FAILURE;
}
