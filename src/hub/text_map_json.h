#pragma once

#include "base/settings.h"
#include "model/json_reader.h"
#include "model/json_writer.h"

// Cells as a JSON object of texts, which is how saved objects hold them.
namespace weir::hub {

inline void write_text_map(JsonWriter& json, const TextMap& map) {
  json.begin_object();
  for (const auto& [key, text] : map) json.member(key, text);
  json.end_object();
}

inline TextMap read_text_map(const Json& json) {
  TextMap map;
  for (const auto& [key, value] : json.members()) map[key] = value.text();
  return map;
}

}  // namespace weir::hub
