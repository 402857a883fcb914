#include "cli/commands.h"

namespace weir::cli {

void add_collect_commands(const Command& /*weir*/) {}

}  // namespace weir::cli
