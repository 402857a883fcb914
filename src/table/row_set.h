#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <memory>
#include <optional>
#include <set>

#include "base/hash.h"
#include "model/batch.h"

namespace weir::table {

struct RowRef {
  const Rows* rows = nullptr;
  std::uint32_t row = 0;
  // Stays with the row's key from its insertion to its removal.
  std::uint64_t serial = 0;

  KeyView key() const { return rows->key(row); }
};

// Rows as they stood at one moment. It holds no lock, and shares its memory with the table.
struct RowChanges {
  std::vector<std::shared_ptr<const Rows>> chunks;
  std::vector<RowRef> rows;
  std::vector<std::uint64_t> removed;
  // Whether `rows` are all that there are, rather than those that changed.
  bool is_whole = false;
  // What to ask for next time.
  std::uint64_t version = 0;
};

struct KeyOrder {
  using is_transparent = void;
  bool operator()(KeyView a, KeyView b) const { return a < b; }
};
struct KeyEquality {
  using is_transparent = void;
  bool operator()(KeyView a, KeyView b) const { return a == b; }
};
struct KeyHash {
  using is_transparent = void;
  using is_avalanching = void;
  std::size_t operator()(KeyView key) const { return hash_bytes(key.text, key.word); }
};
template <typename Value>
using KeyMap = boost::unordered_flat_map<Key, Value, KeyHash, KeyEquality>;

// The rows of a table in memory. Every new version of a row is appended, so rows lie in the order
// of their last change, and what a reader holds never changes. For one thread at a time.
class RowSet {
 public:
  // `is_ordered` keeps the keys sorted too, for a table that drops its oldest times.
  RowSet(Shape shape, bool is_ordered) : shape_(std::move(shape)), is_ordered_(is_ordered) {}

  void apply(Operation operation, const Rows& rows, std::size_t begin, std::size_t end);
  // Gives its memory back. Every reader then starts afresh.
  void clear();

  std::size_t size() const { return positions_.size(); }
  // Valid until the next change.
  std::optional<RowRef> find(KeyView key) const;
  const std::set<Key, KeyOrder>& ordered_keys() const { return ordered_; }
  // The lowest keys if it is ordered, and otherwise those that changed longest ago.
  std::vector<Key> oldest(std::size_t count) const;

  // Version 0 gives every row, as does one from before more removals than are remembered.
  RowChanges changes_since(std::uint64_t version) const;

 private:
  static constexpr std::size_t kChunkRows = 4096;
  static constexpr std::uint64_t kSuperseded = 0;

  struct Entry {
    std::uint64_t version;
    std::uint64_t serial;
  };

  RowRef at(std::size_t position) const {
    return {chunks_[position / kChunkRows].get(), static_cast<std::uint32_t>(position % kChunkRows),
            entries_[position].serial};
  }
  void store(const Rows& rows, std::size_t begin, std::size_t end);
  void upsert(KeyView key);
  void remove(KeyView key);
  void remove_window(KeyView first, KeyView last);
  void compact();

  const Shape shape_;
  const bool is_ordered_;
  std::vector<std::shared_ptr<Rows>> chunks_;  // All but the last are full.
  std::vector<Entry> entries_;                 // By position in the chunks.
  std::size_t stored_bytes_ = 0;
  std::size_t bytes_after_compaction_ = 0;
  KeyMap<std::uint32_t> positions_;
  std::set<Key, KeyOrder> ordered_;
  std::deque<Entry> removals_;
  std::uint64_t version_ = 1;
  std::uint64_t oldest_version_ = 1;
};

}  // namespace weir::table
