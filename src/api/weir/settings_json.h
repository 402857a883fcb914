#pragma once

#include "base/settings.h"
#include "model/json_reader.h"
#include "model/json_writer.h"

// A table of settings as a JSON object, with the keys and kinds of values that the file has.
namespace weir::api {

// Sets in `cells` the members of `object`, and removes those that are null. `skipped` is a member
// that the caller reads.
Status read_settings(const Json& object, const SettingList& declared, Cells& cells,
                     std::string_view skipped = "");

// The path names the object, so the body can at most repeat that.
Status name_from_path(Cells& cells, const std::string& name);

// As members of the open object. Secrets are left out.
void write_settings(JsonWriter& json, const SettingList& declared, const Cells& cells);

}  // namespace weir::api
