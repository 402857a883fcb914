#include "model/search_texts.h"

#include "base/text.h"
#include "model/stream_view.h"

namespace weir {

void SearchTexts::add_text(SearchField field, std::string_view text) {
  if (text.empty() && field < SearchField::kMetadataKey) return;
  std::string scratch;
  const std::string_view folded = fold_case(text, scratch);
  const std::size_t size = folded.size();
  bytes_ += static_cast<char>(field);
  bytes_ += static_cast<char>(std::min(size, SearchRow::kLong));
  if (size >= SearchRow::kLong) bytes_.append(reinterpret_cast<const char*>(&size), sizeof size);
  bytes_ += folded;
}

void SearchTexts::add(const Stream& stream) {
  add_text(SearchField::kId, stream.id);
  add_text(SearchField::kName, stream.name);
  add_text(SearchField::kDescription, stream.description);
  add_text(SearchField::kTypeId, stream.type_id);
  for (const std::string& tag : stream.tags) add_text(SearchField::kTags, tag);
  for (const auto& [key, value] : stream.metadata) {
    add_text(SearchField::kMetadataKey, key);
    add_text(SearchField::kMetadataValue, value);
  }
  starts_.push_back(bytes_.size());
}

void SearchTexts::add_properties(const Type& type) {
  const auto add_names = [this](const auto& part) {
    add_text(SearchField::kProperties, part.id);
    add_text(SearchField::kProperties, part.name);
  };
  std::ranges::for_each(type.properties, add_names);
  for (const TypePtr& part : parts_of(type)) {
    add_names(*part);
    add_properties(*part);
  }
}

void SearchTexts::add(const Type& type) {
  add_text(SearchField::kId, type.id);
  add_text(SearchField::kName, type.name);
  add_text(SearchField::kDescription, type.description);
  add_properties(type);
  starts_.push_back(bytes_.size());
}

void SearchTexts::add_view_ids(const StreamView& view) {
  for (const StreamViewProperty& property : view.properties) {
    if (!property.view) continue;
    const StreamView& inner = *property.view;
    for (const auto* id : {&inner.id, &inner.source_type_id, &inner.target_type_id}) {
      add_text(SearchField::kProperties, *id);
    }
    add_view_ids(inner);
  }
}

void SearchTexts::add(const StreamView& view) {
  add_text(SearchField::kId, view.id);
  add_text(SearchField::kName, view.name);
  add_text(SearchField::kDescription, view.description);
  add_text(SearchField::kSourceTypeId, view.source_type_id);
  add_text(SearchField::kTargetTypeId, view.target_type_id);
  add_view_ids(view);
  starts_.push_back(bytes_.size());
}

std::size_t SearchTexts::next_holding(std::string_view folded, std::size_t index) const {
  if (index >= size() || folded.empty()) return index;
  const std::size_t from = starts_[index];
  const auto* found = static_cast<const char*>(
      memmem(bytes_.data() + from, bytes_.size() - from, folded.data(), folded.size()));
  if (found == nullptr) return size();
  while (bytes_.data() + starts_[index + 1] <= found) ++index;
  return index;
}

}  // namespace weir
