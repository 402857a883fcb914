#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/json_reader.h"
#include "model/json_writer.h"

namespace weir {

struct StreamView;

struct StreamViewProperty {
  std::string source_id;
  std::string target_id;
  std::shared_ptr<const StreamView> view;  // For a nested object.
};

// How events of one type read as another.
struct StreamView {
  std::string id;
  std::string name;
  std::string description;
  std::string source_type_id;
  std::string target_type_id;
  std::vector<StreamViewProperty> properties;
  Time created;
  Time modified;
};

// Ignores dates and the spelling of ids.
bool same_definition(const StreamView& a, const StreamView& b);

// Whether it or a view inside it names the type.
bool refers_to(const StreamView& view, std::string_view type_id);

Result<StreamView> read_view(const Json& json);
void write_view(JsonWriter& json, const StreamView& view);

}  // namespace weir
