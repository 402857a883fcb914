#pragma once

#include "hub/source_definition.h"

namespace weir::hub {

// What the API has done to one source, as its difference from the user's file, which Weir never
// rewrites. Each change notes what it replaced, and lapses once the file says something else there,
// so the newer edit always wins.
struct SourceChanges {
  // `in_file` is null for a source that the file lacks. Nothing if the two are the same.
  static std::optional<SourceChanges> between(const SourceDefinition* in_file,
                                              const SourceDefinition& current);
  // Nothing if they were made to a source that the file no longer has.
  std::optional<SourceDefinition> applied_to(const SourceDefinition* in_file) const;

  std::string to_json() const;
  static Result<SourceChanges> from_json(std::string_view text);

  std::string name;
  bool amends_file = false;
  // What is new or different.
  SourceDefinition given;
  // Digests of what the file had for each key, and folded tag name, that was changed or removed.
  TextMap replaced_settings;
  TextMap replaced_tags;
};

}  // namespace weir::hub
