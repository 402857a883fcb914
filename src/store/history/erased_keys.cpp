#include "store/history/erased_keys.h"

#include <algorithm>

namespace weir::store {

void ErasedKeys::add(KeyView first, KeyView last) {
  KeyRange merged{Key(first), Key(last)};
  auto range = first_by_last_.lower_bound(first);
  for (; range != first_by_last_.end() && range->second <= last;
       range = first_by_last_.erase(range)) {
    if (range->second < first) merged.first = range->second;
    if (range->first > last) merged.last = range->first;
  }
  first_by_last_.emplace_hint(range, std::move(merged.last), std::move(merged.first));
}

void ErasedKeys::add(const ErasedKeys& other) {
  for (const auto& [last, first] : other.first_by_last_) add(first, last);
}

bool ErasedKeys::contains(KeyView key) const {
  const auto range = first_by_last_.lower_bound(key);
  return range != first_by_last_.end() && range->second <= key;
}

Rows ErasedKeys::as_rows() const {
  // Text keys are never empty.
  const bool is_text = !empty() && !first_by_last_.begin()->first.text.empty();
  Rows rows(Shape(2, is_text ? ColumnKind::kText : ColumnKind::kInteger));
  for (const auto& [last, first] : first_by_last_) {
    rows.add_row();
    rows.columns[0].set_last_key(last);
    rows.columns[1].set_last_key(first);
  }
  return rows;
}

}  // namespace weir::store
