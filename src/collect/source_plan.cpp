#include "collect/source_plan.h"

#include "model/id.h"

namespace weir::collect {
namespace {

Result<TagSpec> health_tag_of(const Settings& source) {
  const std::string& name = source.text("health_tag");
  if (const Status valid = check_id(name); !valid.ok()) {
    return source.blame("health_tag", valid.message());
  }
  Settings tag("", "");
  WEIR_TRY(tag.read(common_tag_settings(),
                    {{"name", name},
                     {"description", "Whether source " + source.text("name") + " is answering"},
                     {"deadband", "0"},
                     {"alarm_on", "false"}}));
  return read_tag_spec(tag, TypeCode::kBoolean);
}

}  // namespace

const SettingList& common_source_settings() {
  using Kind = Setting::Kind;
  static const SettingList settings{
      {"active", Kind::kBoolean, "true",
       "An inactive source makes no connection, and its tags turn `Bad`."},
      {"poll", Kind::kDuration, "1s", "Time between scans.", false, {}, 1},
      {.name = "health_tag",
       .help = "The name of a Boolean tag that is true while the device answers."},
  };
  return settings;
}

Result<SourcePlan> SourcePlan::make(const SourceKind& kind, const Settings& source,
                                    const std::string& folder) {
  SourcePlan plan{source.text("name"), kind.name, kind.has_tags, source.get<bool>("active"),
                  source.get<Ticks>("poll")};
  if (source.has("health_tag")) plan.health_tag = WEIR_TRY(health_tag_of(source));
  plan.source = WEIR_TRY(kind.make(source, folder));
  return plan;
}

Status SourcePlan::add_tag(const Settings& tag) {
  const Ticks rate = tag.find<Ticks>("poll").value_or(poll);
  const TypeCode value_type = WEIR_TRY(source->add_tag(tag, rate));
  TagSpec spec = WEIR_TRY(read_tag_spec(tag, value_type));
  // Neighbours in a list often differ only in name and address.
  if (!tags.empty() && tags.back().details() == spec.details()) {
    spec.given_details = tags.back().given_details;
  }
  tags.push_back(std::move(spec));
  polls.insert(rate);
  return {};
}

}  // namespace weir::collect
