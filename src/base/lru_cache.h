#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace weir {

// Keeps recently used immutable values within a budget of bytes. The newest value stays even if
// it alone is over budget, since its user is likely to come back for it. Safe from any thread.
template <typename Key, typename Value>
class LruCache {
 public:
  explicit LruCache(std::size_t budget) : budget_(budget) {}

  std::shared_ptr<const Value> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    items_.splice(items_.begin(), items_, found->second);
    return found->second->value;
  }

  void insert(const Key& key, std::shared_ptr<const Value> value, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (index_.contains(key)) return;
    items_.push_front({key, std::move(value), bytes + kBookkeepingBytes});
    index_.emplace(key, items_.begin());
    used_ += items_.front().bytes;
    while (used_ > budget_ && items_.size() > 1) {
      used_ -= items_.back().bytes;
      index_.erase(items_.back().key);
      items_.pop_back();
    }
  }

 private:
  static constexpr std::size_t kBookkeepingBytes = 512;

  struct Item {
    Key key;
    std::shared_ptr<const Value> value;
    std::size_t bytes;
  };

  const std::size_t budget_;
  std::mutex mutex_;
  std::size_t used_ = 0;
  std::list<Item> items_;  // Most recently used first.
  std::map<Key, typename std::list<Item>::iterator> index_;
};

}  // namespace weir
