#pragma once

#include <memory>
#include <string>

#include "collect/tag_rules.h"
#include "model/stream.h"

namespace weir::collect {

// All that the runtime knows of a tag from its settings, whatever its protocol.
struct TagSpec {
  struct Details {
    TagRules rules;
    std::string description;
    Metadata metadata;
    bool operator==(const Details&) const = default;
  };

  std::string name;
  // Null for a tag that has none, which keeps a hundred thousand plain ones small.
  std::shared_ptr<const Details> given_details;
  // Of its readings; kEmpty if only they can say.
  TypeCode type = TypeCode::kEmpty;

  const Details& details() const;

  // Puts the description and metadata into the tag's stream, and leaves what users put there.
  void describe(Stream& stream, std::string_view source) const;
};

// The settings that every tag has.
const SettingList& common_tag_settings();

// `type` is that of the tag's readings, if it is known.
Result<TagSpec> read_tag_spec(const Settings& tag, TypeCode type);

}  // namespace weir::collect
