#pragma once

#include "load/audit.h"
#include "load/http_client.h"
#include "load/workload.h"

namespace weir::load {

void read_victoria_metrics_export(HttpClient& http, Audit& audit);

// An instant query stamps each value with the time asked for, not with its own, so this checks
// only streams and values.
void read_victoria_metrics_instant(HttpClient& http, Time at, Audit& audit);

}  // namespace weir::load
