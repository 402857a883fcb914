#pragma once

#include "model/json_reader.h"
#include "model/json_writer.h"
#include "model/stream.h"

// The SdsStream object, which leaves out tags and metadata.
namespace weir {

Result<Stream> read_stream(const Json& json);
void write_stream(JsonWriter& json, const Stream& stream);

}  // namespace weir
