#pragma once

#include "model/access_list.h"
#include "model/json_reader.h"
#include "model/json_writer.h"

namespace weir::api {

// The SDS forms of trustees and access lists. A mistake is recorded in the document.

Trustee read_trustee(const Json& json);
void write_trustee(JsonWriter& json, const Trustee& trustee);

std::vector<AccessEntry> read_access_entries(const Json& json);
std::string access_entries_json(const std::vector<AccessEntry>& entries);

// An array of their names.
void write_permissions(JsonWriter& json, Permissions permissions);

}  // namespace weir::api
