#include "model/tag.h"

#include "base/text.h"

namespace weir::tag {
namespace {

constexpr std::string_view kTagTypePrefix = "weir.Tag.";

}  // namespace

TypePtr make_type(TypeCode value) {
  const bool is_always_nullable = family_of(value) == Family::kArray || value == TypeCode::kString;
  const auto property = [](Property which, TypeCode code) {
    return std::pair(std::string(kPropertyIds.at(which)), code);
  };
  return make_time_series_type(
      std::string(kTagTypePrefix) + type_code_name(value),
      {property(kValue, value), property(kQuality, TypeCode::kString),
       property(kReason, TypeCode::kString), property(kStatus, TypeCode::kString),
       property(kRaw, is_always_nullable ? value : in_family(Family::kNullable, value)),
       property(kSourceTime, in_family(Family::kNullable, TypeCode::kDateTime))});
}

bool is_tag_type(const Type& type) {
  if (!type.id.starts_with(kTagTypePrefix)) return false;
  const auto value = parse_type_code(std::string_view(type.id).substr(kTagTypePrefix.size()));
  return value && !is_composite(*value) && family_of(*value) != Family::kNullable &&
         same_definition(type, *make_type(*value));
}

bool is_reserved_key(std::string_view key) {
  return same_word(key.substr(0, kReservedPrefix.size()), kReservedPrefix);
}

bool is_record_member(std::string_view name) {
  constexpr std::array<std::string_view, 21> kMembers{
      "id",       "stream",      "op",         "time",   "end",         "key",       "value",
      "quality",  "reason",      "properties", "status", "MsgSource",   "TimeStamp", "TagName",
      "RawValue", "ScaledValue", "ComStatus",  "raw",    "source_time", "sampled",   "catch_up"};
  return std::ranges::any_of(kMembers, [&](auto member) { return same_word(member, name); });
}

std::string_view metadata_of(const Stream& stream, std::string_view key) {
  for (const auto& [name, value] : stream.metadata) {
    if (same_word(name, key)) return value;
  }
  return {};
}

std::vector<std::string_view> jobs_of(const Stream& stream) {
  const std::string_view names = metadata_of(stream, kJobsKey);
  return names.empty() ? std::vector<std::string_view>() : split(names, '|');
}

}  // namespace weir::tag
