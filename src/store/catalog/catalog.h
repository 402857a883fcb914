#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "model/search.h"
#include "store/catalog/definitions.h"
#include "store/catalog/listing.h"

namespace weir::store {

// The types, streams and views of one namespace, in memory. Ids match in any letter case.
// Its owner does the locking.
class Catalog {
 public:
  static inline const StreamHandle kNoStream;

  // These find only what has not been deleted, and give null otherwise.
  TypeHandle find_type(std::string_view id) const;
  const StreamHandle& find_stream(std::string_view id) const;
  ViewHandle find_view(std::string_view id) const;
  const AccessPtr& default_access(Collection collection) const {
    return defaults_[static_cast<std::size_t>(collection)].access;
  }

  // These give deleted ones too, and null for a number that is unknown.
  TypeHandle type(std::uint32_t number) const;
  const StreamHandle& stream(StreamNumber number) const {
    return index_of(number) < slots_.size() ? slots_[index_of(number)].stream : kNoStream;
  }
  // Every remembered stream that has had this id, newest first.
  std::vector<StreamNumber> numbers_of(std::string_view id) const;

  // Those that have not been deleted.
  Shelves<StoredType> type_shelves() const;
  Shelves<StoredStream> stream_shelves() const;
  Shelves<StoredView> view_shelves() const;

  // Live streams only.
  std::vector<StreamHandle> streams_of_type(const StoredType& type) const;

  std::uint32_t next_type_number() const { return static_cast<std::uint32_t>(types_.size()); }
  std::uint32_t next_stream_number() const { return static_cast<std::uint32_t>(slots_.size()); }
  std::size_t view_count() const { return views_.size(); }
  std::size_t stream_count() const { return live_streams_; }

  // Rises with each change while the hub runs.
  std::uint64_t version() const { return version_; }
  // Deleted ones included. Version 0 gives everything.
  Definitions changed_since(std::uint64_t version) const;

  // A deletion is final: nothing put under its number afterwards has any effect.
  void put(TypeHandle type);
  void put(StreamHandle stream);
  void put(ViewHandle view);
  void put(Collection collection, AccessPtr default_access);
  void put(const Definitions& definitions);
  // Keeps the numbers below these from being given out.
  void reserve_numbers(std::uint32_t streams, std::uint32_t types);
  void forget_deleted_streams(std::uint64_t up_to_sequence);

 private:
  static constexpr std::uint32_t kNoNumber = UINT32_MAX;
  static constexpr std::size_t kShelfStreams = 1024;

  struct TypeSlot {
    TypeHandle type;
    std::uint64_t version = 0;
  };
  struct ViewSlot {
    ViewHandle view;
    std::uint64_t version = 0;
  };
  struct DefaultSlot {
    AccessPtr access = standard_access();
    std::uint64_t version = 0;
  };
  struct Slot {
    StreamHandle stream;
    std::uint64_t version = 0;
    std::uint32_t earlier_with_id = kNoNumber;
  };

  // The index holds no copy of the ids, which at a million streams would double their memory.
  struct Indexed {
    std::uint64_t hash;  // Of the folded id.
    const std::string* id;
    std::uint32_t number;
  };
  struct Wanted {
    explicit Wanted(std::string_view wanted_id);
    std::uint64_t hash;
    std::string_view id;
  };
  struct IndexHash {
    using is_transparent = void;
    using is_avalanching = void;
    std::size_t operator()(const auto& entry) const { return entry.hash; }
  };
  struct IndexEqual {
    using is_transparent = void;
    bool operator()(const Indexed& a, const Indexed& b) const;
    bool operator()(const Wanted& a, const Indexed& b) const;
  };

  std::uint32_t newest_with_id(std::string_view id) const;
  std::span<const Slot> slots_on_shelf(std::size_t shelf) const;

  std::vector<TypeSlot> types_;
  std::map<std::string, std::uint32_t> type_numbers_;  // By folded id; the newest with that id.
  std::vector<Slot> slots_;
  boost::unordered_flat_set<Indexed, IndexHash, IndexEqual> index_;  // The newest with each id.
  std::vector<StreamNumber> deleted_streams_;
  std::map<std::string, ViewSlot> views_;  // By folded id.
  std::array<DefaultSlot, kCollections> defaults_;
  // One for each run of stream numbers. A change drops its shelf, and the next search rebuilds it.
  mutable Shelves<StoredStream> shelves_;
  mutable std::mutex shelves_mutex_;  // Between readers.
  // The highest version in each of the same runs.
  std::vector<std::uint64_t> shelf_versions_;
  std::size_t live_streams_ = 0;
  std::uint64_t version_ = 0;
};

Status no_such_type(std::string_view id);
Status no_such_stream(std::string_view id);
Status no_such_view(std::string_view id);

// What was found under `id`, or the reason why the principal cannot have it. A visitor from another
// tenant is not told which ids exist.
template <typename Stored>
Result<std::shared_ptr<const Stored>> checked(std::shared_ptr<const Stored> found,
                                              std::string_view id, const Permits& permits,
                                              Permission need) {
  if (found ? !permits.allow(need, found->access) : permits.principal().visit.has_value()) {
    return permits.refusal(need, Stored::kKind, id);
  }
  if (found) return found;
  if constexpr (std::is_same_v<Stored, StoredType>) return no_such_type(id);
  if constexpr (std::is_same_v<Stored, StoredView>) return no_such_view(id);
  return no_such_stream(id);
}

}  // namespace weir::store
