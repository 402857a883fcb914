#pragma once

#include <memory>
#include <set>
#include <unordered_map>

#include "collect/source_plan.h"
#include "hub/tag_list.h"
#include "store/namespace.h"

namespace weir::hub {

// Each has a thread and a connection.
inline constexpr std::size_t kMostSources = 1000;

// Every key of one type of source, and of its tags.
struct SourceSchema {
  static const std::vector<SourceSchema>& all();
  // The one that the `type` in `settings` names.
  static Result<const SourceSchema*> of(const Cells& settings);

  const collect::SourceKind& kind;
  SettingList source;
  SettingList tag;
};

// What was given for a source, wherever that was, in the form of Settings::cells. Equal definitions
// make sources that behave the same.
struct SourceDefinition {
  Cells settings;
  TagList tags;

  const std::string& name() const { return name_in(settings); }
  const SourceSchema& schema() const { return **SourceSchema::of(settings); }
  store::NamespaceName space() const;
  bool operator==(const SourceDefinition&) const = default;
};
using SourceDefinitions = std::vector<std::shared_ptr<const SourceDefinition>>;

SourceDefinitions::const_iterator find_source(const SourceDefinitions& sources,
                                              std::string_view name);
Status no_such_source(std::string_view name);
Status no_such_tag(std::string_view name);

// Which source has each tag name, since a name can be one tag only in its namespace.
class TagOwners {
 public:
  // Of its tags and its health tag. Names that are taken stay with their owners.
  void add(const SourceDefinition& source);
  // Succeeds if the name was free, or the source's already.
  Status claim(const SourceDefinition& source, const std::string& name, bool is_health_tag = false);

 private:
  struct Owner {
    std::string source;
    bool is_health_tag;
  };
  std::unordered_map<std::string, Owner> owners_;
};

// Checks a source, and then its tags one by one, without touching the device.
class SourceBuilder {
 public:
  // Paths are relative to `folder`. `owners` outlives the builder.
  static Result<SourceBuilder> open(const Settings& source, const std::string& folder,
                                    TagOwners& owners);
  static Result<SourceBuilder> open(const Cells& source, const std::string& folder,
                                    TagOwners& owners);

  Status add_tag(const Settings& tag);
  Status add_tag(const Cells& tag);

  // Without the tags that failed.
  SourceDefinition definition;
  // Only to be run if none did.
  collect::SourcePlan plan;

 private:
  SourceBuilder(SourceDefinition given, collect::SourcePlan planned, TagOwners& owners)
      : definition(std::move(given)), plan(std::move(planned)), owners_(&owners) {}

  TagOwners* owners_;
  std::set<std::string> names_;
};

}  // namespace weir::hub
