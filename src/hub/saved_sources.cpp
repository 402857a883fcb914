#include "hub/saved_sources.h"

#include "base/text.h"

namespace weir::hub {

Result<std::map<std::string, SourceChanges>> SavedSources::load() {
  std::map<std::string, SourceChanges> saved;
  for (const auto& [key, json] : objects_.load()) {
    saved[key] =
        WEIR_TRY(SourceChanges::from_json(json).with_context("saved source " + quote(key)));
  }
  return saved;
}

Status SavedSources::save(const Edits& edits) {
  SavedObjects::Edits texts;
  for (const auto& [name, changes] : edits)
    texts[name] = changes ? std::optional(changes->to_json()) : std::nullopt;
  return objects_.save(texts);
}

}  // namespace weir::hub
