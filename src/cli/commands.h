#pragma once

#include "cli/command.h"

namespace weir::cli {

// One function for each file of commands.
void add_serve_command(const Command& weir);
void add_console_command(const Command& weir);
void add_check_commands(const Command& weir);
void add_streams_command(const Command& weir);
void add_signups_command(const Command& weir);
void add_clients_command(const Command& weir);
void add_namespaces_command(const Command& weir);
void add_communities_command(const Command& weir);
void add_table_commands(const Command& weir);
void add_tail_command(const Command& weir);
void add_export_command(const Command& weir);
void add_import_command(const Command& weir);
void add_collect_commands(const Command& weir);
void add_job_commands(const Command& weir);
void add_backup_commands(const Command& weir);
void add_read_command(const Command& weir);

}  // namespace weir::cli
