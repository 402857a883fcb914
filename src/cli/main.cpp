#include <cstdio>

#include "cli/commands.h"

int main(int argc, char** argv) try {
  using namespace weir::cli;
  return Command::main(argc, argv, [](const Command& weir) {
    for (const auto add :
         {add_serve_command, add_console_command, add_check_commands, add_table_commands,
          add_streams_command, add_signups_command, add_clients_command, add_namespaces_command,
          add_communities_command, add_tail_command, add_export_command, add_import_command,
          add_collect_commands, add_job_commands, add_read_command, add_backup_commands}) {
      add(weir);
    }
  });
} catch (const std::exception& cause) {
  std::fprintf(stderr, "weir: %s\n", cause.what());
  return EXIT_FAILURE;
}
