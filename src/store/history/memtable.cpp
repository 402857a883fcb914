#include "store/history/memtable.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>

#include "base/hash.h"

namespace weir::store {
namespace {

template <typename Item>
void prefetch_ahead(const std::vector<Item>& items, std::size_t index) {
  constexpr std::size_t kAheadBytes = 128;
  __builtin_prefetch(&items[std::min(index + kAheadBytes / sizeof(Item), items.size() - 1)]);
}

// `picked` is in the order written. Leaves it in key order, with the last write of each key.
template <typename KeyOf>
void sort_keeping_last(std::vector<std::uint32_t>& picked, KeyOf key_of) {
  if (std::ranges::adjacent_find(picked, std::greater_equal(), key_of) == picked.end()) return;
  std::ranges::stable_sort(picked, {}, key_of);
  const auto kept = std::unique(picked.rbegin(), picked.rend(),
                                [&](auto a, auto b) { return key_of(a) == key_of(b); });
  picked.erase(picked.begin(), kept.base());
}

// The same for text, which is slow to compare. A table writes each of its keys many times, so
// those that are overwritten go first.
void sort_texts_keeping_last(std::vector<std::uint32_t>& picked, const Column& keys) {
  const auto key_of = [&](std::uint32_t row) { return keys.text(row); };
  if (std::ranges::adjacent_find(picked, std::greater_equal(), key_of) == picked.end()) return;
  boost::unordered_flat_set<std::string_view, TextHash> seen;
  const auto kept = std::remove_if(picked.rbegin(), picked.rend(), [&](std::uint32_t row) {
    return !seen.insert(key_of(row)).second;
  });
  picked.erase(picked.begin(), kept.base());
  std::ranges::sort(picked, {}, key_of);
}

}  // namespace

void Memtable::add(const Batch& batch) {
  changes_.append(batch);
  for (const Change& change : batch.changes) {
    const std::uint32_t stream = index_of(change.stream);
    if (stream >= newest_.size()) newest_.resize(stream + 1);
    previous_.push_back(newest_[stream]);
    newest_[stream] = static_cast<Link>(previous_.size());
  }
  if (!is_reserved_ && bytes() > full_bytes_ / 32) reserve_full_size();
}

// In the proportions seen so far. Growing step by step would touch twice the memory, while
// reserved memory costs nothing until it is used.
void Memtable::reserve_full_size() {
  const std::size_t factor = 2 * full_bytes_ / bytes();
  const auto reserve = [&](auto& items) { items.reserve(items.size() * factor); };
  reserve(previous_);
  reserve(changes_.changes);
  for (Rows& rows : changes_.blocks) {
    for (Column& column : rows.columns) {
      reserve(column.words);
      reserve(column.bytes);
    }
  }
  is_reserved_ = true;
}

void Memtable::clear() {
  for (Rows& rows : changes_.blocks) rows.clear();
  changes_.changes.clear();
  previous_.clear();
  newest_.clear();
}

void Memtable::resolve(StreamNumber stream, const KeyRange& range, Rows& rows, ErasedKeys& erased,
                       std::vector<std::uint32_t>& picked) const {
  rows.clear();
  erased.clear();
  picked.clear();
  const KeyView first = range.first;
  const KeyView last = range.last;
  const Rows* events = nullptr;  // A stream's events have one shape, so they are in one block.

  // Newest first, so that `erased` holds exactly the removals made after each event.
  for (Link link = index_of(stream) < newest_.size() ? newest_[index_of(stream)] : 0; link != 0;
       link = previous_[link - 1]) {
    const Change& change = changes_.changes[link - 1];
    const Rows& block = changes_.rows_of(change);
    // The streams that are read next mostly lie just after this one in each batch. Once in
    // each cache line is enough.
    if (link % 4 == 0) {
      prefetch_ahead(changes_.changes, link);
      prefetch_ahead(previous_, link);
    } else if (link % 8 == 1) {
      for (const Column& column : block.columns) prefetch_ahead(column.words, change.first);
    }
    if (change.operation == Operation::kRemoveWindow) {
      erased.add(block.key(change.first), block.key(change.first + 1));
      continue;
    }
    for (std::uint32_t row = change.end(); row-- > change.first;) {
      const KeyView key = block.key(row);
      if (key < first || key > last) continue;
      if (change.operation == Operation::kRemove) {
        erased.add(key, key);
      } else if (erased.empty() || !erased.contains(key)) {
        events = &block;
        picked.push_back(row);
      }
    }
  }
  if (events == nullptr) return;

  std::ranges::reverse(picked);
  const Column& keys = events->columns[0];
  if (keys.is_text()) {
    sort_texts_keeping_last(picked, keys);
  } else {
    sort_keeping_last(picked, [&](std::uint32_t row) { return keys.words[row]; });
  }
  rows.reset_like(*events);
  rows.gather(*events, picked);
}

}  // namespace weir::store
