#include "hub/dropped_tags.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "base/bytes.h"
#include "base/text.h"

namespace weir::hub {
namespace {

// Followed by TENANT/NAMESPACE/SOURCE.
constexpr std::string_view kCollectedPrefix = "collected/";

Status retire_those_dropped(store::Namespace& space, const Clock& clock, std::string_view names,
                            std::span<collect::SourceRunner* const> runners) {
  boost::unordered_flat_set<std::string> kept;
  for (const collect::SourceRunner* runner : runners) {
    if (&runner->space() != &space) continue;
    for (const collect::TagState& tag : runner->tags()) kept.insert(fold_case(tag.name));
  }
  std::vector<collect::TagSpec> dropped;
  std::vector<collect::Reading> faults;
  for (ByteReader reader(names); reader.ok() && !reader.rest().empty();) {
    const std::string_view name = reader.text();
    if (kept.contains(fold_case(name))) continue;
    faults.push_back(
        collect::Reading::fault(static_cast<std::uint32_t>(dropped.size()), "no longer collected"));
    dropped.push_back({std::string(name)});
  }
  if (dropped.empty()) return {};
  return collect::TagRecorder(space, "", std::move(dropped)).record(clock.now(), faults);
}

}  // namespace

Status retire_dropped_tags(store::Store& store, const Clock& clock,
                           std::span<collect::SourceRunner* const> runners) {
  std::map<std::string, std::string> current;
  for (const collect::SourceRunner* runner : runners) {
    Buffer names;
    for (const std::string_view name : runner->collected_names()) put_text(names, name);
    if (names.empty()) continue;
    current[runner->space().name().key() + "/" + fold_case(runner->status().name)] = names.str();
  }
  std::vector<store::SystemLog::Edit> edits;
  for (const auto& [key, names] : store.system().under(kCollectedPrefix)) {
    const auto now = current.find(key);
    if (now != current.end() && now->second == names) {
      current.erase(now);
      continue;
    }
    const auto parts = split(key, '/');
    store::Namespace* space = WEIR_TRY(store.find_namespace(
        Principal::hub(), {std::string(parts.at(0)), std::string(parts.at(1))}));
    WEIR_TRY(retire_those_dropped(*space, clock, names, runners));
    if (now == current.end()) edits.push_back({std::string(kCollectedPrefix) + key});
  }
  for (auto& [key, names] : current)
    edits.push_back({std::string(kCollectedPrefix) + key, std::move(names)});
  return edits.empty() ? Status() : store.system().commit(edits);
}

}  // namespace weir::hub
