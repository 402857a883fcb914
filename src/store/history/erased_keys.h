#pragma once

#include <map>

#include "model/rows.h"

namespace weir::store {

// The keys of one stream that a layer of history removes from the layers below it, as ranges
// that include both ends and do not overlap.
class ErasedKeys {
 public:
  void add(KeyView first, KeyView last);
  void add(const ErasedKeys& other);
  bool contains(KeyView key) const;
  bool empty() const { return first_by_last_.empty(); }
  void clear() { first_by_last_.clear(); }

  // The stored form: a row per range, keyed by its last key, with its first in a second column.
  Rows as_rows() const;

 private:
  struct KeyOrder {
    using is_transparent = void;
    bool operator()(KeyView a, KeyView b) const { return a < b; }
  };
  std::map<Key, Key, KeyOrder> first_by_last_;
};

}  // namespace weir::store
