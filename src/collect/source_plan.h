#pragma once

#include <set>

#include "collect/source.h"
#include "collect/tag_spec.h"

namespace weir::collect {

// The settings that every source has, besides its name, place and type.
const SettingList& common_source_settings();

// A source whose settings have been checked, without touching the device.
struct SourcePlan {
  // Paths are relative to `folder`.
  static Result<SourcePlan> make(const SourceKind& kind, const Settings& source,
                                 const std::string& folder);
  // After a failure the plan still checks further tags, but must not be run.
  Status add_tag(const Settings& tag);

  std::string name;
  std::string_view type;
  bool needs_tags = true;
  bool active = true;
  Ticks poll{};
  std::optional<TagSpec> health_tag;
  std::unique_ptr<Source> source;
  std::vector<TagSpec> tags;
  std::set<Ticks> polls;  // Those that its tags have.
};

}  // namespace weir::collect
