#pragma once

#include <map>
#include <string>

#include "base/bytes.h"
#include "base/settings.h"

namespace weir::hub {

// The settings of a source's tags, packed, since a hub keeps those of a hundred thousand.
class TagList {
 public:
  void add(const Cells& tag);
  void shrink_to_fit() { packed_.shrink_to_fit(); }
  std::size_t size() const { return size_; }
  bool operator==(const TagList&) const = default;

  class Iterator {
   public:
    explicit Iterator(std::string_view packed) : reader_(packed) { ++*this; }
    const Cells& operator*() const { return tag_; }
    Iterator& operator++();
    bool operator==(std::default_sentinel_t /*end*/) const { return tag_.empty(); }

   private:
    ByteReader reader_;
    Cells tag_;
  };
  Iterator begin() const { return Iterator(packed_); }
  static std::default_sentinel_t end() { return {}; }

  // By folded name, the new settings of a tag, or none to remove it.
  using Edits = std::map<std::string, std::optional<Cells>>;
  // Tags keep their places, and new ones go at the end.
  TagList edited(Edits edits) const;
  std::optional<Cells> find(std::string_view name) const;
  // By folded name.
  std::map<std::string, Cells> by_name() const;

 private:
  std::string packed_;
  std::size_t size_ = 0;
};

// Of a tag or source whose settings have been checked.
inline const std::string& name_in(const Cells& cells) { return cells.at("name"); }

}  // namespace weir::hub
