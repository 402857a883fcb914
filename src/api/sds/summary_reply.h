#pragma once

#include "api/call.h"

namespace weir::api {

Status read_summaries(Call& call);

}  // namespace weir::api
