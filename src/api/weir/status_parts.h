#pragma once

#include "api/call.h"
#include "api/weir/metrics.h"

namespace weir::api {

// What each part of the hub adds to the status route and to the metrics.

// As members of the open object.
void write_condition(JsonWriter& json, const Condition& condition);

void write_source_status(JsonWriter& json, const collect::SourceStatus& source);
void add_source_metrics(Metrics& metrics, const collect::SourceStatus& source);

void write_job_status(JsonWriter& json, const push::JobStatus& job);
void add_job_metrics(Metrics& metrics, const push::JobStatus& job);

void write_table_status(JsonWriter& json, const table::TableStatus& table);
void add_table_metrics(Metrics& metrics, const table::TableStatus& table);

}  // namespace weir::api
