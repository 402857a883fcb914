#include "collect/tag_spec.h"

#include <set>

#include "base/text.h"
#include "model/id.h"

namespace weir::collect {
namespace {

// Stands among the configured fields for a description that came from the configuration.
constexpr std::string_view kDescriptionMark = "weir.description";

Status check_field_name(std::string_view name) {
  if (name.empty() || trim(name) != name || name.find(kListSeparator) != name.npos) {
    return invalid("{} is empty, holds a bar, or begins or ends with a space", quote(name));
  }
  if (tag::is_reserved_key(name) || tag::is_record_member(name)) {
    return invalid("{} is a name that Weir uses itself", quote(name));
  }
  return {};
}

Result<Metadata> read_metadata(const Settings& tag, bool has_description) {
  Metadata metadata;
  std::vector<std::string_view> configured;
  if (has_description) configured.push_back(kDescriptionMark);
  if (tag.has("fields")) {
    std::set<std::string> taken;
    for (const auto& [name, value] : tag.get<TextMap>("fields")) {
      Status valid = check_field_name(name);
      if (!taken.insert(fold_case(name)).second) valid = invalid("{} is given twice", quote(name));
      if (!valid.ok()) return tag.blame("fields", valid.message());
      metadata.emplace_back(name, value);
      configured.push_back(name);
    }
  }
  const auto add = [&](std::string_view key, std::string value) {
    if (!value.empty()) metadata.emplace_back(key, std::move(value));
  };
  const std::string_view bar(&kListSeparator, 1);
  add(tag::kConfiguredKey, join(configured, bar));
  add(tag::kUnitKey, tag.find<std::string>("unit").value_or(""));
  if (tag.has("jobs")) {
    const auto& jobs = tag.get<std::vector<std::string>>("jobs");
    for (const std::string& job : jobs) {
      if (job.find(bar) != job.npos) return tag.blame("jobs", "a name here cannot hold a bar");
    }
    add(tag::kJobsKey, join(std::vector<std::string_view>(jobs.begin(), jobs.end()), bar));
  }
  return metadata;
}

}  // namespace

const TagSpec::Details& TagSpec::details() const {
  static const Details none;
  return given_details ? *given_details : none;
}

void TagSpec::describe(Stream& stream, std::string_view source) const {
  const Details& wanted = details();
  const std::string listed(tag::metadata_of(stream, tag::kConfiguredKey));
  std::set<std::string> replaced;
  for (const std::string_view key : split(listed, kListSeparator)) replaced.insert(fold_case(key));
  if (!wanted.description.empty() || replaced.contains(std::string(kDescriptionMark))) {
    stream.description = wanted.description;
  }
  for (const auto& [key, value] : wanted.metadata) replaced.insert(fold_case(key));
  std::erase_if(stream.metadata, [&](const auto& entry) {
    return tag::is_reserved_key(entry.first) || replaced.contains(fold_case(entry.first));
  });
  stream.metadata.emplace(stream.metadata.begin(), tag::kSourceKey, source);
  stream.metadata.insert(stream.metadata.begin() + 1, wanted.metadata.begin(),
                         wanted.metadata.end());
}

const SettingList& common_tag_settings() {
  using Kind = Setting::Kind;
  static const SettingList settings = joined({
      {
          {.name = "name", .help = "The tag's stream id.", .required = true},
          {.name = "description", .help = "Becomes the stream's description."},
          {.name = "unit", .help = "The unit of the value, such as `°C`."},
          {.name = "poll",
           .kind = Kind::kDuration,
           .help = "Instead of the source's. Tags with the same rate are read as one group.",
           .least = 1},
          {"fields",
           Kind::kTextMap,
           {},
           R"(Your own names and values, such as `{ area = "North" }`, kept as stream metadata.)"},
          {"jobs", Kind::kTextList, {}, "Jobs that send this tag, whatever else they select."},
      },
      TagRules::settings(),
  });
  return settings;
}

Result<TagSpec> read_tag_spec(const Settings& tag, TypeCode type) {
  TagSpec spec{.name = tag.text("name"), .type = type};
  if (const Status valid = check_id(spec.name); !valid.ok()) {
    return tag.blame("name", valid.message());
  }
  TagSpec::Details details;
  details.rules = WEIR_TRY(TagRules::read(tag));
  details.description = tag.find<std::string>("description").value_or("");
  details.metadata = WEIR_TRY(read_metadata(tag, !details.description.empty()));
  const std::string_view misfit = type == TypeCode::kEmpty ? "" : details.rules.misfit(type);
  if (!misfit.empty()) {
    return tag.blame(misfit, fmt::format("does not apply to a {}", type_code_name(type)));
  }
  if (details != spec.details()) {
    spec.given_details = std::make_shared<const TagSpec::Details>(std::move(details));
  }
  return spec;
}

}  // namespace weir::collect
