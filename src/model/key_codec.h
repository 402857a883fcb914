#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "model/rows.h"
#include "model/scalar.h"

namespace weir {

using KeyParts = std::array<Scalar, limits::kKeyProperties>;

// Turns the key properties of an event into a Key that sorts as they do, and back. A single
// number or time becomes a word; anything else becomes bytes.
class KeyCodec {
 public:
  KeyCodec() = default;
  explicit KeyCodec(std::vector<TypeCode> parts);

  ColumnKind kind() const { return is_word_ ? ColumnKind::kInteger : ColumnKind::kText; }
  // Whether the key is one DateTime, whose word is then its ticks.
  bool is_time() const { return is_word_ && parts_[0] == TypeCode::kDateTime; }

  Status encode(const KeyParts& values, Key& key) const;
  // A DateTimeOffset comes back in UTC.
  Scalar decode(KeyView key, std::size_t part) const;

  // The form in URLs and messages: the parts joined by a vertical bar.
  Result<Key> parse(std::string_view index) const;
  std::string format(KeyView key) const;

 private:
  std::vector<TypeCode> parts_;
  bool is_word_ = false;
};

}  // namespace weir
