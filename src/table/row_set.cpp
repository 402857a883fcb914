#include "table/row_set.h"

#include <algorithm>

#include "base/limits.h"

namespace weir::table {
namespace {

constexpr std::size_t kRememberedRemovals = 200'000;
// Superseded rows may take this much, or else about as much as the live ones.
constexpr std::size_t kSpareRowBytes = 4 * limits::kMiB;

}  // namespace

void RowSet::store(const Rows& rows, std::size_t begin, std::size_t end) {
  while (begin < end) {
    if (chunks_.empty() || chunks_.back()->size() == kChunkRows) {
      auto chunk = std::make_shared<Rows>(shape_);
      for (std::size_t i = 0; !chunks_.empty() && i < shape_.size(); ++i) {
        const std::size_t bytes = chunks_.back()->columns[i].bytes.size();
        chunk->columns[i].words.reserve(kChunkRows);
        chunk->columns[i].bytes.reserve(bytes + bytes / 16);
      }
      chunks_.push_back(std::move(chunk));
    }
    Rows& chunk = *chunks_.back();
    const std::size_t count = std::min(end - begin, kChunkRows - chunk.size());
    stored_bytes_ -= chunk.bytes();
    chunk.append(rows, begin, begin + count);
    stored_bytes_ += chunk.bytes();
    begin += count;
  }
}

void RowSet::upsert(KeyView key) {
  const auto position = static_cast<std::uint32_t>(entries_.size());
  std::uint64_t serial = ++version_;
  if (const auto known = positions_.find(key); known != positions_.end()) {
    serial = std::exchange(entries_[known->second].serial, kSuperseded);
    known->second = position;
  } else {
    positions_.emplace(Key(key), position);
    if (is_ordered_) ordered_.emplace_hint(ordered_.end(), key);
  }
  entries_.push_back({version_, serial});
}

void RowSet::remove(KeyView key) {
  const auto known = positions_.find(key);
  if (known == positions_.end()) return;
  removals_.push_back({++version_, std::exchange(entries_[known->second].serial, kSuperseded)});
  if (removals_.size() > kRememberedRemovals) {
    oldest_version_ = removals_.front().version;
    removals_.pop_front();
  }
  positions_.erase(known);
  if (is_ordered_) ordered_.erase(ordered_.find(key));
}

void RowSet::remove_window(KeyView first, KeyView last) {
  if (is_ordered_) {
    const auto end = ordered_.upper_bound(last);
    for (auto next = ordered_.lower_bound(first); next != end;) remove(*next++);
    return;
  }
  for (std::size_t position = 0; position < entries_.size(); ++position) {
    const KeyView key = at(position).key();
    if (key >= first && key <= last) remove(key);
  }
}

void RowSet::apply(Operation operation, const Rows& rows, std::size_t begin, std::size_t end) {
  if (operation == Operation::kRemoveWindow) {
    remove_window(rows.key(begin), rows.key(begin + 1));
  } else if (operation == Operation::kRemove) {
    for (std::size_t row = begin; row < end; ++row) remove(rows.key(row));
  } else {
    store(rows, begin, end);
    for (std::size_t row = begin; row < end; ++row) upsert(rows.key(row));
  }
  const bool is_mostly_superseded = entries_.size() > 2 * size();
  const bool has_grown = entries_.size() > size() && stored_bytes_ > 8 * bytes_after_compaction_;
  if (stored_bytes_ > kSpareRowBytes && (is_mostly_superseded || has_grown)) compact();
}

void RowSet::compact() {
  const auto old_chunks = std::exchange(chunks_, {});
  stored_bytes_ = 0;
  std::vector<std::uint32_t> moved_to(entries_.size());
  std::vector<std::uint32_t> picked;
  Rows live(shape_);
  std::uint32_t kept = 0;
  for (std::size_t position = 0; const auto& chunk : old_chunks) {
    picked.clear();
    for (std::uint32_t row = 0; row < chunk->size(); ++row, ++position) {
      if (entries_[position].serial == kSuperseded) continue;
      picked.push_back(row);
      moved_to[position] = kept;
      entries_[kept++] = entries_[position];
    }
    live.clear();
    live.gather(*chunk, picked);
    store(live, 0, live.size());
  }
  entries_.resize(kept);
  for (auto& [key, position] : positions_) position = moved_to[position];
  bytes_after_compaction_ = stored_bytes_;
}

void RowSet::clear() {
  chunks_.clear();
  entries_ = std::vector<Entry>();
  positions_ = KeyMap<std::uint32_t>();
  ordered_.clear();
  removals_.clear();
  stored_bytes_ = bytes_after_compaction_ = 0;
  oldest_version_ = ++version_;
}

std::optional<RowRef> RowSet::find(KeyView key) const {
  const auto known = positions_.find(key);
  return known == positions_.end() ? std::nullopt : std::optional(at(known->second));
}

std::vector<Key> RowSet::oldest(std::size_t count) const {
  count = std::min(count, size());
  if (is_ordered_) return {ordered_.begin(), std::next(ordered_.begin(), std::ptrdiff_t(count))};
  std::vector<Key> keys;
  for (std::size_t position = 0; keys.size() < count; ++position) {
    if (entries_[position].serial != kSuperseded) keys.emplace_back(at(position).key());
  }
  return keys;
}

RowChanges RowSet::changes_since(std::uint64_t version) const {
  RowChanges changes{.is_whole = version < oldest_version_, .version = version_};
  if (changes.is_whole) {
    version = 0;
    changes.rows.reserve(size());
  } else {
    for (auto removal = std::ranges::upper_bound(removals_, version, {}, &Entry::version);
         removal != removals_.end(); ++removal) {
      changes.removed.push_back(removal->serial);
    }
  }
  std::size_t held_chunk = SIZE_MAX;
  for (std::size_t position =
           std::ranges::upper_bound(entries_, version, {}, &Entry::version) - entries_.begin();
       position < entries_.size(); ++position) {
    RowRef row = at(position);
    if (row.serial == kSuperseded) continue;
    if (std::exchange(held_chunk, position / kChunkRows) != position / kChunkRows) {
      const auto& chunk = chunks_[held_chunk];
      // One that is still growing is copied.
      changes.chunks.push_back(chunk->size() == kChunkRows ? chunk
                                                           : std::make_shared<Rows>(*chunk));
    }
    row.rows = changes.chunks.back().get();
    changes.rows.push_back(row);
  }
  return changes;
}

}  // namespace weir::table
