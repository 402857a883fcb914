#pragma once

#include <string>

#include "load/audit.h"
#include "load/http_client.h"
#include "load/workload.h"

// Reads from the default namespace of a Weir that holds nothing but the workload.
namespace weir::load {

struct FeedPosition {
  std::string signup_id;
  std::string bookmark;
};

// Signs up to all of the workload's streams, which need not exist yet.
FeedPosition create_weir_signup(HttpClient& http, const Workload& workload);

void read_weir_feed(HttpClient& http, const FeedPosition& from, Audit& audit);
void read_weir_history(HttpClient& http, Audit& audit);
void read_weir_last_values(HttpClient& http, Audit& audit);

}  // namespace weir::load
