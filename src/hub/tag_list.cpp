#include "hub/tag_list.h"

#include "base/text.h"

namespace weir::hub {

void TagList::add(const Cells& tag) {
  Buffer bytes;
  put_varint(bytes, tag.size());
  for (const auto& [key, cell] : tag) {
    put_text(bytes, key);
    put_text(bytes, cell);
  }
  packed_ += bytes.view();
  ++size_;
}

TagList::Iterator& TagList::Iterator::operator++() {
  tag_.clear();
  for (std::size_t count = reader_.count(); count > 0; --count) {
    const std::string_view key = reader_.text();
    tag_.emplace(key, reader_.text());
  }
  return *this;
}

TagList TagList::edited(Edits edits) const {
  TagList result;
  for (const Cells& tag : *this) {
    const auto edit = edits.extract(fold_case(name_in(tag)));
    if (!edit) result.add(tag);
    if (edit && edit.mapped()) result.add(*edit.mapped());
  }
  for (const auto& [name, tag] : edits) {
    if (tag) result.add(*tag);
  }
  result.shrink_to_fit();
  return result;
}

std::optional<Cells> TagList::find(std::string_view name) const {
  for (const Cells& tag : *this) {
    if (same_name(name_in(tag), name)) return tag;
  }
  return std::nullopt;
}

std::map<std::string, Cells> TagList::by_name() const {
  std::map<std::string, Cells> tags;
  for (const Cells& tag : *this) tags.emplace(fold_case(name_in(tag)), tag);
  return tags;
}

}  // namespace weir::hub
