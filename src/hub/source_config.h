#pragma once

#include "hub/config_table.h"
#include "hub/source_definition.h"

namespace weir::hub {

struct SourcesConfig {
  std::string folder;  // That paths in settings are relative to.
  SourceDefinitions sources;

  std::size_t tag_count() const;
};

// Reads [[source]], and the tag lists that those name.
Result<SourcesConfig> read_sources(const ConfigTable& root, const std::string& file_name);

// Their part of the reference page.
std::string source_reference();

}  // namespace weir::hub
