#include "cli/commands.h"

namespace weir::cli {

void add_job_commands(const Command& /*weir*/) {}

}  // namespace weir::cli
