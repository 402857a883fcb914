#pragma once

#include "model/json_reader.h"
#include "model/json_writer.h"
#include "model/stream.h"
#include "model/type_json.h"

// The SdsStream object, which leaves out tags and metadata.
namespace weir {

Result<Stream> read_stream(const Json& json);
void write_stream(JsonWriter& json, const Stream& stream);
// Into an open object.
void write_stream_members(JsonWriter& json, const Stream& stream,
                          Spelling spelling = Spelling::kNumbers);

}  // namespace weir
