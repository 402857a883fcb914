#pragma once

#include "cli/command.h"

namespace weir::cli {

void add_drill_command(const Command& weir);

}  // namespace weir::cli
