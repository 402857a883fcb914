#pragma once

#include "hub/source_changes.h"
#include "hub/source_config.h"

namespace weir::hub {

struct MergedSources {
  SourceDefinitions sources;
  // By folded name, why a source that the API made cannot run.
  std::map<std::string, std::string> unusable;
  // By folded name, saved changes that no longer fit the file and were passed over.
  std::map<std::string, std::string> misfits;
};

// The file's sources with what the API saved. It cannot fail, because only a running hub lets
// anyone put right what was saved: where the two clash, the file wins.
MergedSources merge_sources(const SourcesConfig& file,
                            const std::map<std::string, SourceChanges>& saved);

}  // namespace weir::hub
