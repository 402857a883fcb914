#include <cstdio>

#include "cli/commands.h"

int main(int argc, char** argv) try {
  using namespace weir::cli;
  return Command::main(argc, argv, [](const Command& weir) {
    for (const auto add :
         {add_serve_command, add_check_commands, add_collect_commands, add_job_commands}) {
      add(weir);
    }
  });
} catch (const std::exception& cause) {
  std::fprintf(stderr, "weir: %s\n", cause.what());
  return EXIT_FAILURE;
}
