#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/stream.h"

// What makes a stream a tag. Sources write these, and jobs and readers rely on them.
namespace weir::tag {

// A tag's properties, in the order of its type, so each is also an index into Layout::fields().
enum Property : std::uint8_t {
  kTimestamp,
  kValue,       // After scaling or inversion. While the quality is Bad, the last one known.
  kQuality,     // The name of a Quality.
  kReason,      // Why the quality is not Good; null while it is.
  kStatus,      // The name of an AlarmStatus.
  kRaw,         // Before scaling or inversion; null for a tag that has neither.
  kSourceTime,  // The source's time where that could not be the Timestamp; otherwise null.
};
inline constexpr std::array<std::string_view, 7> kPropertyIds{
    "Timestamp", "Value", "Quality", "Reason", "Status", "Raw", "SourceTime"};

// Both enums are stored by name, because SDS writes enums as numbers and leaves out zero.
enum class Quality : std::uint8_t { kGood, kUncertain, kBad };
inline constexpr std::array<std::string_view, 3> kQualityNames{"Good", "Uncertain", "Bad"};

// No event is ever kNotInitialized: it is the status of a tag that has no event. kAlarm is the
// alarm of a Boolean.
enum class AlarmStatus : std::uint8_t { kNotInitialized, kNormal, kLo, kLoLo, kHi, kHiHi, kAlarm };
inline constexpr std::array<std::string_view, 7> kStatusNames{
    "Not Initialized", "Normal", "Lo", "LoLo", "Hi", "HiHi", "Alarm"};

constexpr std::string_view name_of(Quality quality) {
  return kQualityNames.at(static_cast<std::size_t>(quality));
}
constexpr std::string_view name_of(AlarmStatus status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

// The type `weir.Tag.` + the name of `value`, which is Boolean, Double, Int64, UInt64, String or
// DateTime, or an array of one of those.
TypePtr make_type(TypeCode value);
bool is_tag_type(const Type& type);

// Stream metadata that Weir sets. Every other key is a user-defined field.
inline constexpr std::string_view kReservedPrefix = "weir.";
inline constexpr std::string_view kSourceKey = "weir.source";
inline constexpr std::string_view kUnitKey = "weir.unit";
// The jobs that the tag's `jobs` setting names, separated by bars.
inline constexpr std::string_view kJobsKey = "weir.jobs";
// The fields that came from the configuration, and so go when it drops them; separated by bars.
inline constexpr std::string_view kConfiguredKey = "weir.configured";

bool is_reserved_key(std::string_view key);
// Whether a pushed record has a member of this name, which a user-defined field then cannot take.
bool is_record_member(std::string_view name);

// Empty if the key is absent. These point into `stream`.
std::string_view metadata_of(const Stream& stream, std::string_view key);
std::vector<std::string_view> jobs_of(const Stream& stream);

}  // namespace weir::tag
