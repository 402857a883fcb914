#pragma once

#include "model/json_writer.h"

namespace weir::api {

// The JSON Schema of a body or member, given as in Route::bodies.
void write_schema(JsonWriter& json, std::string_view name);

// The object of all the named schemas.
void write_named_schemas(JsonWriter& json);

}  // namespace weir::api
