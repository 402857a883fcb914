#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "model/stream.h"

namespace weir {

struct StreamView;

enum class SearchField : std::uint8_t {
  kId,
  kName,
  kDescription,
  kTypeId,
  kTags,
  kProperties,
  kSourceTypeId,
  kTargetTypeId,
  kMetadataKey,  // Followed by its value.
  kMetadataValue,
};

// The folded texts of one object, to be read one after another. Empty ones are left out.
class SearchRow {
 public:
  explicit SearchRow(std::string_view bytes) : rest_(bytes) {}

  bool next() {
    if (rest_.empty()) return false;
    std::size_t size = static_cast<std::uint8_t>(rest_[1]);
    std::size_t start = 2;
    if (size == kLong) {
      std::memcpy(&size, &rest_[start], sizeof size);
      start += sizeof size;
    }
    field = static_cast<SearchField>(rest_[0]);
    text = {rest_.data() + start, size};
    rest_.remove_prefix(start + size);
    return true;
  }

  // The first text of that field.
  std::string_view find(SearchField wanted) const {
    for (SearchRow row = *this; row.next();) {
      if (row.field == wanted) return row.text;
    }
    return {};
  }

  static constexpr std::size_t kLong = 255;  // In place of a size, which then follows in full.

  SearchField field{};
  std::string_view text;

 private:
  std::string_view rest_;
};

// All that a search looks at, of any number of objects, in one run of bytes. A search scans that
// for its words, and visits only the objects that hold them.
class SearchTexts {
 public:
  void add(const Stream& stream);
  void add(const Type& type);
  void add(const StreamView& view);

  std::size_t size() const { return starts_.size() - 1; }
  SearchRow row(std::size_t index) const {
    return SearchRow({bytes_.data() + starts_[index], starts_[index + 1] - starts_[index]});
  }
  // The first row from `index` on that may hold `folded`, or `size()`.
  std::size_t next_holding(std::string_view folded, std::size_t index) const;

 private:
  void add_text(SearchField field, std::string_view text);
  void add_properties(const Type& type);
  void add_view_ids(const StreamView& view);

  std::string bytes_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace weir
