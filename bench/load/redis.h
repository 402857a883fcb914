#pragma once

#include <string>

#include "load/audit.h"
#include "load/workload.h"

// The workload as one Redis stream, with an entry per event.
namespace weir::load {

struct RedisAddress {
  std::string host;
  int port = 0;
};

void write_redis_stream(const RedisAddress& address, const Workload& workload);
void read_redis_stream(const RedisAddress& address, Audit& audit);

}  // namespace weir::load
